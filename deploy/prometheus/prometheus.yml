# For the Compose file. The dashboards and alerts expect job names that begin with "waypost".
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: waypost-edge
    static_configs:
      - targets: ["edge:9180"]
  - job_name: waypost-control
    static_configs:
      - targets: ["control:9181"]
