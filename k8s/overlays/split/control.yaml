apiVersion: apps/v1
kind: Deployment
metadata:
  name: waypost-control
spec:
  # Controls of two releases must not run together: see docs/upgrading.md.
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/component: control }
  template:
    metadata:
      labels: { app.kubernetes.io/component: control }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext: { runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, seccompProfile: { type: RuntimeDefault } }
      containers:
        - name: control
          image: waypost
          command: [waypost-control]
          envFrom: [{ configMapRef: { name: waypost } }, { secretRef: { name: waypost-control } }]
          env:
            - { name: WAYPOST_LISTEN, value: ":8081" }
            - { name: WAYPOST_OPS_LISTEN, value: ":9181" }
            - { name: WAYPOST_DRAIN_DELAY, value: 10s }
          ports:
            - { name: http, containerPort: 8081 }
            - { name: control-ops, containerPort: 9181 }
          readinessProbe: { httpGet: { path: /readyz, port: control-ops }, periodSeconds: 2, timeoutSeconds: 2 }
          livenessProbe: { httpGet: { path: /healthz, port: control-ops }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: 250m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: tmp, mountPath: /tmp }]
      volumes: [{ name: tmp, emptyDir: { sizeLimit: 2Gi } }]
---
apiVersion: v1
kind: Service
metadata:
  name: waypost-control
spec:
  selector: { app.kubernetes.io/component: control }
  ports:
    - { name: http, port: 8081, targetPort: http }
