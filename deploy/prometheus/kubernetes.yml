# For a Prometheus inside the cluster. It finds both planes by the names of their ports, in either layout.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: waypost
    scrape_interval: 15s
    kubernetes_sd_configs: [{ role: pod, namespaces: { names: [waypost] } }]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: (edge|control)-ops
        action: keep
      - source_labels: [__meta_kubernetes_pod_container_name]
        replacement: waypost-$1
        target_label: job
      # An edge's pod name, unlike its address, stays with its spool.
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
