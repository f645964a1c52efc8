# For every Waypost pod: in from Prometheus, out to DNS and the engines' ports, and nothing else.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: waypost
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: waypost }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { waypost/scrapes: "true" }
      ports: [{ port: 9180 }, { port: 9181 }]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53 }]
    # MongoDB; Redis and Sentinel; ClickHouse without and with TLS.
    - ports: [{ port: 27017 }, { port: 6379 }, { port: 26379 }, { port: 9000 }, { port: 9440 }]
---
# Only the ingress controller reaches the public port, which is why its X-Forwarded-For can be trusted.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: waypost-visitors
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: edge }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { waypost/ingress: "true" }
      ports: [{ port: 8080 }]
