# Point your Ingress or Gateway here.
apiVersion: v1
kind: Service
metadata:
  name: waypost
spec:
  selector: { app.kubernetes.io/component: edge }
  ports:
    - { name: http, port: 80, targetPort: http }
---
# Gives each edge a name of its own, which a StatefulSet requires.
apiVersion: v1
kind: Service
metadata:
  name: waypost-edge
spec:
  clusterIP: None
  selector: { app.kubernetes.io/component: edge }
  ports:
    - { name: edge-ops, port: 9180 }
