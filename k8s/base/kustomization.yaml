# Edges, each with control as its sidecar. The engines are yours to run: docs/deployment.md lists the two
# Secrets that name them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waypost
labels:
  - pairs:
      app.kubernetes.io/name: waypost
    includeSelectors: true
resources:
  - namespace.yaml
  - edge.yaml
  - services.yaml
  - scaling.yaml
  - network.yaml
images:
  - name: waypost
    newTag: dev
configMapGenerator:
  - name: waypost
    literals:
      - WAYPOST_BASE_URL=https://go.example.com
      # The pod network, where the ingress controller is. Narrow it to yours.
      - WAYPOST_TRUSTED_PROXIES=10.0.0.0/8,127.0.0.1/32
      - WAYPOST_LOG_FORMAT=json
