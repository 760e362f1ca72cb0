global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - recording.yml
  - alerts.yml

scrape_configs:
  # The rules take a job to be one deployment: the workers that share a prefix.
  - job_name: streamer
    dns_sd_configs:
      # Compose answers this name with the address of every worker.
      - names: [worker]
        type: A
        port: 6066
        refresh_interval: 15s
