# Prometheus keeps exemplars only with --enable-feature=exemplar-storage.
# Debian builds it without Kubernetes discovery, so use the Prometheus project's own build in a cluster.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - alerts.yaml

scrape_configs:
  - job_name: signwire
    kubernetes_sd_configs:
      - role: pod
        namespaces: {names: [signwire]}
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name, __meta_kubernetes_pod_phase]
        regex: signwire;http;Running
        action: keep
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
      # The autoscalers' metrics adapter finds a pod by these two.
      - source_labels: [__meta_kubernetes_namespace]
        target_label: namespace
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: pod
