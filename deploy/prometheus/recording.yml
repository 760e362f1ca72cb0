# Figures across all workers of a job. Each ratio is a sum over a sum, so a busy worker weighs more than an idle one.
groups:
  - name: streamer-recording
    rules:
      - record: job_source:streamer_words:rate5m
        expr: sum by (job, source) (rate(streamer_words_total[5m]))
      - record: job_source:streamer_spelling_errors:rate5m
        expr: sum by (job, source) (rate(streamer_spelling_errors_total[5m]))
      - record: job_source:streamer_spelling_errors_per_word:ratio_rate5m
        expr: job_source:streamer_spelling_errors:rate5m / (job_source:streamer_words:rate5m > 0)

      - record: job_source:streamer_posts:rate5m
        expr: sum by (job, source) (rate(streamer_posts_total[5m]))
      - record: job_source:streamer_scored_posts:rate5m
        expr: sum by (job, source) (rate(streamer_posts_total{sentiment!="none"}[5m]))
      - record: job_source:streamer_negative_posts:rate5m
        expr: sum by (job, source) (rate(streamer_posts_total{sentiment="negative"}[5m]))
      - record: job_source:streamer_negative_per_scored_post:ratio_rate5m
        expr: job_source:streamer_negative_posts:rate5m / (job_source:streamer_scored_posts:rate5m > 0)

      # Present only while a source is being backfilled: over a fifth of its posts are more than an hour old.
      - record: job_source:streamer_backfill:ratio_rate5m
        expr: sum by (job, source) (rate(streamer_old_posts_total[5m])) / job_source:streamer_posts:rate5m > 0.2

      - record: job:streamer_lag_records:sum
        expr: sum by (job) (streamer_lag_records)
      - record: job:streamer_lag_seconds:max
        expr: max by (job) (streamer_lag_seconds)

      - record: job_model:streamer_feedback_predictions:increase1h
        expr: sum by (job, model) (increase(streamer_feedback_predictions_total[1h]))
      - record: job_model:streamer_right_per_prediction:ratio_rate1h
        expr: |
          sum by (job, model) (increase(streamer_feedback_predictions_total{result="right"}[1h]))
          / (job_model:streamer_feedback_predictions:increase1h > 0)
