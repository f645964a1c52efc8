# promtool test rules alerts_test.yml
# Each case has a series that must fire beside one that must not. Samples are a minute apart.
rule_files: [alerts.yml]

tests:
  - name: a server is down, and someone else's is not ours to report
    interval: 1m
    input_series:
      - { series: 'up{job="waypost-edge", instance="a"}', values: "1 0x5" }
      - { series: 'up{job="waypost-edge", instance="b"}', values: "1 1 1 0 0 1" }
      - { series: 'up{job="other", instance="c"}', values: "0x5" }
    alert_rule_test:
      - alertname: WaypostDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical, job: waypost-edge, instance: a }
            exp_annotations: { summary: "waypost-edge on a does not answer." }

  - name: three restarts are a loop, and one is an upgrade
    interval: 1m
    input_series:
      - { series: 'process_start_time_seconds{job="waypost", instance="a"}', values: "0 60 120 180" }
      - { series: 'process_start_time_seconds{job="waypost", instance="b"}', values: "0 0 120 120" }
    alert_rule_test:
      - alertname: WaypostRestarting
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, job: waypost, instance: a }
            exp_annotations: { summary: "waypost on a keeps restarting." }

  - name: open files near the limit
    interval: 1m
    input_series:
      - { series: 'process_open_fds{job="waypost", instance="a"}', values: "900x6" }
      - { series: 'process_max_fds{job="waypost", instance="a"}', values: "1024x6" }
      - { series: 'process_open_fds{job="waypost", instance="b"}', values: "900x6" }
      - { series: 'process_max_fds{job="waypost", instance="b"}', values: "65536x6" }
    alert_rule_test:
      - alertname: WaypostRunningOutOfFiles
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, job: waypost, instance: a }
            exp_annotations: { summary: "waypost on a is near its limit of open files." }

  - name: failing votes are not hidden by many good redirects, and a 404 is no failure
    interval: 1m
    input_series:
      - { series: 'waypost_edge_requests_total{route="redirect", status="302"}', values: "0+60000x10" }
      - { series: 'waypost_edge_requests_total{route="redirect", status="404"}', values: "0+6000x10" }
      - { series: 'waypost_edge_requests_total{route="redirect", status="503"}', values: "0+6x10" }
      - { series: 'waypost_edge_requests_total{route="poll", status="200"}', values: "0+90x10" }
      - { series: 'waypost_edge_requests_total{route="poll", status="503"}', values: "0+10x10" }
    alert_rule_test:
      - alertname: WaypostRequestsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, route: poll }
            exp_annotations: { summary: "10% of poll requests fail." }

  - name: slow redirects count, and slow forwarded requests do not
    interval: 1m
    input_series:
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="a", route="redirect", le="0.065536"}', values: "0+90x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="a", route="redirect", le="0.262144"}', values: "0+100x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="a", route="redirect", le="+Inf"}', values: "0+100x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="b", route="redirect", le="0.065536"}', values: "0+100x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="b", route="redirect", le="0.262144"}', values: "0+100x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="b", route="redirect", le="+Inf"}', values: "0+100x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="b", route="forwarded", le="0.065536"}', values: "0+0x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="b", route="forwarded", le="0.262144"}', values: "0+100x15" }
      - { series: 'waypost_edge_request_duration_seconds_bucket{instance="b", route="forwarded", le="+Inf"}', values: "0+100x15" }
    alert_rule_test:
      - alertname: WaypostRedirectsSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "One redirect in a hundred takes over 100 ms on a." }

  - name: a store that stays unavailable, and not one that failed once
    interval: 1m
    input_series:
      - { series: 'waypost_key_store_failures_total{tier="catalog"}', values: "0+5x8" }
      - { series: 'waypost_key_store_failures_total{tier="redis"}', values: "0x5 9 9 9" }
    alert_rule_test:
      - alertname: WaypostKeyStoreFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning, tier: catalog }
            exp_annotations: { summary: "Edges get no answer from the catalog tier." }

  - name: a subscription that stays down, and not one that came back
    interval: 1m
    input_series:
      - { series: 'waypost_key_notices_up{instance="a"}', values: "1 0x6" }
      - { series: 'waypost_key_notices_up{instance="b"}', values: "1x4 0 1 1" }
    alert_rule_test:
      - alertname: WaypostChangeNoticesLost
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "a hears of no edits, and rechecks its cached links." }

  - name: jobs that keep failing, however seldom they run, and not one that failed once
    interval: 1m
    input_series:
      - { series: 'waypost_control_job_failures_total{task="often"}', values: "0+1x130" }
      - { series: 'waypost_control_job_failures_total{task="expire_clicks"}', values: "0x29 1x59 2x40" }
      - { series: 'waypost_control_job_failures_total{task="once"}', values: "0x107 1x22" }
    alert_rule_test:
      - alertname: WaypostJobFailing
        eval_time: 130m
        exp_alerts:
          - exp_labels: { severity: warning, task: expire_clicks }
            exp_annotations: { summary: "Control's job expire_clicks keeps failing." }
          - exp_labels: { severity: warning, task: often }
            exp_annotations: { summary: "Control's job often keeps failing." }

  - name: a job that gave up, until it is retried
    interval: 1m
    input_series:
      - { series: 'waypost_control_jobs_given_up{instance="a"}', values: "0x4 1x10 0x5" }
    alert_rule_test:
      - alertname: WaypostJobGaveUp
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Background jobs gave up, and wait for an administrator." }
      - { alertname: WaypostJobGaveUp, eval_time: 18m }

  - name: one click dropped now, and not those of long ago
    interval: 1m
    input_series:
      - { series: 'waypost_clicks_dropped_total{instance="a", reason="full"}', values: "0x19 1" }
      - { series: 'waypost_clicks_dropped_total{instance="a", reason="damaged"}', values: "7x20" }
      - { series: 'process_start_time_seconds{instance="a"}', values: "0x20" }
    alert_rule_test:
      - alertname: WaypostClicksDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, reason: full }
            exp_annotations: { summary: "a lost clicks: full." }

  - name: damage found before the first scrape
    interval: 1m
    input_series:
      - { series: 'waypost_clicks_dropped_total{instance="a", reason="damaged"}', values: "7x2" }
      - { series: 'waypost_clicks_dropped_total{instance="a", reason="full"}', values: "0x2" }
      - { series: 'process_start_time_seconds{instance="a"}', values: "0x2" }
    alert_rule_test:
      - alertname: WaypostClicksDropped
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, reason: damaged }
            exp_annotations: { summary: "a lost clicks: damaged." }

  - name: clicks that wait for minutes
    interval: 1m
    input_series:
      - { series: 'waypost_spool_age_seconds{instance="a"}', values: "0+60x10" }
      - { series: 'waypost_spool_age_seconds{instance="b"}', values: "2x10" }
    alert_rule_test:
      - alertname: WaypostClicksDelayed
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "Clicks have waited 10m 0s on a." }

  - name: a spool that grows fast, and not one that will last
    interval: 1m
    input_series:
      - { series: 'waypost_spool_bytes{instance="a"}', values: "0+20x10" }
      - { series: 'waypost_spool_limit_bytes{instance="a"}', values: "1000x10" }
      - { series: 'waypost_spool_age_seconds{instance="a"}', values: "0+60x10" }
      - { series: 'waypost_spool_bytes{instance="b"}', values: "0+1x10" }
      - { series: 'waypost_spool_limit_bytes{instance="b"}', values: "1000x10" }
      - { series: 'waypost_spool_age_seconds{instance="b"}', values: "0+60x10" }
    alert_rule_test:
      - alertname: WaypostSpoolFilling
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "The spool of a will be full within an hour." }

  - name: an edge that left with a backlog, and not one that left clean or is still there
    interval: 1m
    input_series:
      - { series: 'waypost_spool_age_seconds{instance="a"}', values: "100 160 stale" }
      - { series: 'waypost_spool_age_seconds{instance="b"}', values: "100 1 stale" }
      - { series: 'waypost_spool_age_seconds{instance="c"}', values: "100x20" }
    alert_rule_test:
      - alertname: WaypostSpoolLeftBehind
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "a went away with clicks in its spool." }

  - name: a certificate in its last week, and not a fresh one or an edge without TLS
    interval: 1m
    input_series:
      - { series: 'waypost_certificate_expiry_seconds{instance="a"}', values: "600000-60x20" }
      - { series: 'waypost_certificate_expiry_seconds{instance="b"}', values: "2600000-60x20" }
      - { series: 'waypost_certificate_expiry_seconds{instance="c"}', values: "Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf" }
    alert_rule_test:
      - alertname: WaypostCertificateExpiring
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations: { summary: "A certificate on a has less than a week left." }

  - name: a certificate that does not come, and not one that took some minutes
    interval: 1m
    input_series:
      - { series: 'waypost_certificates_missing{instance="a"}', values: "1x35" }
      - { series: 'waypost_certificates_missing{instance="b"}', values: "0x25 1x10" }
    alert_rule_test:
      - alertname: WaypostCertificateMissing
        eval_time: 35m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations: { summary: "a turns visitors away for lack of a certificate." }
