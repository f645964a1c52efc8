apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: waypost-edge
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: StatefulSet, name: waypost-edge }
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: ContainerResource
      containerResource:
        container: edge
        name: cpu
        target: { type: Utilization, averageUtilization: 70 }
  behavior:
    # One edge at a time, and slowly: each has a spool to ship and takes a warm cache with it.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{ type: Pods, value: 1, periodSeconds: 180 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: waypost-edge
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/component: edge }
