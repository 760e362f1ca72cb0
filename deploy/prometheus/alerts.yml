groups:
  - name: streamer-service
    rules:
      - alert: StreamerNoReadyWorker
        expr: |
          (group by (job) (last_over_time(streamer_ready[6h])) unless max by (job) (streamer_ready) == 1)
          or on () absent(streamer_ready)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is ready, so posts are waiting in Kafka.
          action: Ask a worker's /readyz why. If none answers, read the last line of its log.

      # Both lags must grow: a backlog that is being worked off shrinks by one measure or the other.
      # Old posts excuse the lag only if they were old on arrival, and did not grow old by waiting.
      - alert: StreamerLagGrowing
        expr: |
          (
            job:streamer_lag_seconds:max > 60
            and job:streamer_lag_records:sum > 1000
            and deriv(job:streamer_lag_records:sum[10m]) > 0
            and deriv(job:streamer_lag_seconds:max[10m]) > 0
          )
          unless (job:streamer_lag_seconds:max < 3000 and on (job) job_source:streamer_backfill:ratio_rate5m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The workers are {{ $value | humanizeDuration }} behind, and falling further.
          action: Add workers, up to one for each partition. If only one is busy, look for a key that most posts share.

      - alert: StreamerDeadLetters
        expr: |
          (
            sum by (job) (increase(streamer_dead_letters_total[15m])) >= 10
            and sum by (job) (rate(streamer_dead_letters_total[15m])) > 0.01 * (
              sum by (job) (rate(streamer_posts_total[15m])) or 0 * group by (job) (streamer_ready)
            )
          )
          or sum by (job) (increase(streamer_dead_letters_total{reason="internal_error"}[15m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Records are being refused.
          action: See why with `streamer dead-letters list`, mend the cause, then run `streamer dead-letters replay`.

      # In these two, a series can begin above zero, which increase() alone would miss.
      - alert: StreamerUnreadableRecords
        expr: |
          group by (job, topic) (
            increase(streamer_unreadable_records_total[15m]) > 0
            or streamer_unreadable_records_total > 0 unless last_over_time(streamer_unreadable_records_total[1h] offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: Records in {{ $labels.topic }} could not be read, and were passed over.
          action: Find their offsets and the cause in the workers' logs, mend the producer, and have it send them again.

      - alert: StreamerStrayRecords
        expr: |
          group by (job, topic) (
            increase(streamer_stray_records_total[15m]) > 0
            or streamer_stray_records_total > 0 unless last_over_time(streamer_stray_records_total[1h] offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: The changelog {{ $labels.topic }} holds records that are not rows of its table.
          action: Find their offsets in the workers' logs, and stop whatever else writes to the topic.

      # A ready worker lacks a revision that another had five minutes ago, or has another base model.
      - alert: StreamerWorkersOnDifferentModels
        expr: |
          count by (job) (group by (job, base) (streamer_model_info)) > 1
          or min by (job) (streamer_model_revision and streamer_ready == 1)
            < max by (job) (streamer_model_revision offset 5m)
          or min by (job) (streamer_vocabulary_revision and streamer_ready == 1)
            < max by (job) (streamer_vocabulary_revision offset 5m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The same post gets different results from different workers.
          action: Compare /v1/model across workers. Finish the rollout, or restart the one whose revision is behind.

      - alert: StreamerFeedbackLowersAccuracy
        expr: |
          job_model:streamer_right_per_prediction:ratio_rate1h{model="base"}
            - ignoring (model) job_model:streamer_right_per_prediction:ratio_rate1h{model="current"} > 0.05
          and on (job) job_model:streamer_feedback_predictions:increase1h{model="current"} >= 200
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The live model is {{ $value | humanizePercentage }} less often right than the base model.
          action: Look for wrong labels with `streamer feedback export`, and remove them with `streamer feedback retract`.

  # A jump compares the last five minutes with the hour that ended 20 minutes ago. Both need enough volume for the
  # share to mean something, and neither may hold a backfill.
  - name: streamer-sources
    rules:
      # It sent 30 posts every five minutes for at least one of the last three hours, and none for 15 minutes.
      - alert: StreamerSourceSilent
        expr: |
          (
            count_over_time(
              (job_source:streamer_posts:rate5m >= 0.1 unless job_source:streamer_backfill:ratio_rate5m)[3h:1m]
            ) >= 60
            unless max_over_time(job_source:streamer_posts:rate5m[10m]) > 0
          )
          and on (job) streamer_ready == 1
          unless on (job) job:streamer_lag_seconds:max > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} has stopped sending posts.
          action: Check its producer, and whether its posts now go to the dead letters or come under another name.

      - alert: StreamerNegativeShareJump
        expr: |
          (
            job_source:streamer_negative_per_scored_post:ratio_rate5m > 0.15
              + sum_over_time(job_source:streamer_negative_posts:rate5m[1h] offset 20m)
              / sum_over_time(job_source:streamer_scored_posts:rate5m[1h] offset 20m)
            and job_source:streamer_scored_posts:rate5m * 300 >= 200
            and avg_over_time(job_source:streamer_scored_posts:rate5m[1h] offset 20m) * 3600 >= 200
          )
          unless last_over_time(job_source:streamer_backfill:ratio_rate5m[80m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Negative posts from {{ $labels.source }} have jumped to {{ $value | humanizePercentage }}.
          action: Read some with `streamer tail`. If they are not negative, check recent labels and the model.

      - alert: StreamerErrorRateJump
        expr: |
          (
            job_source:streamer_spelling_errors_per_word:ratio_rate5m > 0.01 + 1.5
              * sum_over_time(job_source:streamer_spelling_errors:rate5m[1h] offset 20m)
              / sum_over_time(job_source:streamer_words:rate5m[1h] offset 20m)
            and job_source:streamer_words:rate5m * 300 >= 2000
            and avg_over_time(job_source:streamer_words:rate5m[1h] offset 20m) * 3600 >= 2000
          )
          unless last_over_time(job_source:streamer_backfill:ratio_rate5m[80m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Misspelt words from {{ $labels.source }} have jumped to {{ $value | humanizePercentage }}.
          action: Check the dashboard's commonest corrections for a new name to protect, or for garbled text.
