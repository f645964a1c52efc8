apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: waypost-edge
spec:
  template:
    spec:
      initContainers: null
      volumes: null
      containers:
        - name: edge
          env:
            - { name: WAYPOST_CONTROL_URL, value: "http://waypost-control:8081" }
