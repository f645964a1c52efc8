apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: waypost-control
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: waypost-control }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: waypost-control
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: control }
