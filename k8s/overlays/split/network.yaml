apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: waypost-edge-to-control
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: edge }
  policyTypes: [Egress]
  egress:
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/component: control } } }]
      ports: [{ port: 8081 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: waypost-control-from-edge
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/component: control }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/component: edge } } }]
      ports: [{ port: 8081 }]
