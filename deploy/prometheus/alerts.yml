# docs/monitoring.md says what to do about each alert, and alerts_test.yml holds their unit tests.
groups:
  - name: waypost-servers
    rules:
      - alert: WaypostDown
        expr: up{job=~"waypost.*"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.job }} on {{ $labels.instance }} does not answer."

      - alert: WaypostRestarting
        expr: changes(process_start_time_seconds{job=~"waypost.*"}[15m]) > 2
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} on {{ $labels.instance }} keeps restarting."

      - alert: WaypostRunningOutOfFiles
        expr: process_open_fds{job=~"waypost.*"} / process_max_fds > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.job }} on {{ $labels.instance }} is near its limit of open files."

      - alert: WaypostCertificateExpiring
        expr: waypost_certificate_expiry_seconds < 7 * 86400
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "A certificate on {{ $labels.instance }} has less than a week left."

      - alert: WaypostCertificateMissing
        expr: waypost_certificates_missing > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} turns visitors away for lack of a certificate."

  - name: waypost-requests
    rules:
      - alert: WaypostRequestsFailing
        expr: >-
          sum by (route) (rate(waypost_edge_requests_total{status=~"5..",status!="501"}[5m]))
          / sum by (route) (rate(waypost_edge_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.route }} requests fail."

      - alert: WaypostRedirectsSlow
        expr: >-
          histogram_quantile(0.99, sum by (instance, le) (rate(waypost_edge_request_duration_seconds_bucket{route="redirect"}[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One redirect in a hundred takes over 100 ms on {{ $labels.instance }}."

      - alert: WaypostKeyStoreFailing
        expr: sum by (tier) (rate(waypost_key_store_failures_total[2m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Edges get no answer from the {{ $labels.tier }} tier."

      - alert: WaypostChangeNoticesLost
        expr: avg_over_time(waypost_key_notices_up[2m]) < 0.5
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} hears of no edits, and rechecks its cached links."

      # Each window is longer than the pause between two runs of its jobs.
      - alert: WaypostJobFailing
        expr: >-
          sum by (task) (increase(waypost_control_job_failures_total[15m])) > 0
          or max by (task) (changes(waypost_control_job_failures_total{task="expire_clicks"}[3h])) > 1
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: "Control's job {{ $labels.task }} keeps failing."

      - alert: WaypostJobGaveUp
        expr: max(waypost_control_jobs_given_up) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Background jobs gave up, and wait for an administrator."

  - name: waypost-clicks
    rules:
      # The second half catches what an edge dropped while starting, before the first scrape could see a zero.
      - alert: WaypostClicksDropped
        expr: >-
          increase(waypost_clicks_dropped_total[10m]) > 0
          or (waypost_clicks_dropped_total > 0 and on (job, instance) time() - process_start_time_seconds < 600)
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} lost clicks: {{ $labels.reason }}."

      - alert: WaypostClicksDelayed
        expr: waypost_spool_age_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Clicks have waited {{ $value | humanizeDuration }} on {{ $labels.instance }}."

      - alert: WaypostSpoolFilling
        expr: >-
          predict_linear(waypost_spool_bytes[10m], 3600) > waypost_spool_limit_bytes
          and waypost_spool_age_seconds > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The spool of {{ $labels.instance }} will be full within an hour."

      - alert: WaypostSpoolLeftBehind
        expr: last_over_time(waypost_spool_age_seconds[6h]) > 30 unless waypost_spool_age_seconds
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} went away with clicks in its spool."
