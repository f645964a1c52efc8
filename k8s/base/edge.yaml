# A StatefulSet, so that each edge finds its own spool again after a restart, a move or a scale-down.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: waypost-edge
spec:
  serviceName: waypost-edge
  podManagementPolicy: Parallel
  minReadySeconds: 10
  persistentVolumeClaimRetentionPolicy: { whenDeleted: Retain, whenScaled: Retain }
  selector:
    matchLabels: { app.kubernetes.io/component: edge }
  template:
    metadata:
      labels: { app.kubernetes.io/component: edge }
    spec:
      automountServiceAccountToken: false
      # A Service named waypost would otherwise put variables of its own among the settings.
      enableServiceLinks: false
      # The edge's drain delay and shutdown timeout, and then control's.
      terminationGracePeriodSeconds: 165
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/component: edge }
      initContainers:
        # A native sidecar stops after the edge, so forwarded requests finish. It has no readiness probe,
        # because redirects do not need it.
        - name: control
          image: waypost
          restartPolicy: Always
          command: [waypost-control]
          envFrom:
            - configMapRef: { name: waypost }
            - secretRef: { name: waypost-control }
          env:
            - { name: WAYPOST_LISTEN, value: "127.0.0.1:8081" }
            - { name: WAYPOST_OPS_LISTEN, value: ":9181" }
          ports:
            - { name: control-ops, containerPort: 9181 }
          livenessProbe:
            httpGet: { path: /healthz, port: 9181 }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
      containers:
        - name: edge
          image: waypost
          command: [waypost-edge]
          envFrom:
            - configMapRef: { name: waypost }
            - secretRef: { name: waypost-edge }
          env:
            - { name: WAYPOST_CONTROL_URL, value: "http://127.0.0.1:8081" }
            - { name: WAYPOST_DRAIN_DELAY, value: 10s }
            - { name: WAYPOST_SHUTDOWN_TIMEOUT, value: 120s }
            # Most of the claim below. Change the two together.
            - { name: WAYPOST_SPOOL_SIZE, value: 8GiB }
          ports:
            - { name: http, containerPort: 8080 }
            - { name: edge-ops, containerPort: 9180 }
          readinessProbe:
            httpGet: { path: /readyz, port: edge-ops }
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: { path: /healthz, port: edge-ops }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            # Room for the default cache, connections and viewers at once. docs/deployment.md has the sum.
            limits: { memory: 4Gi }
          securityContext: *confined
          volumeMounts:
            - { name: spool, mountPath: /data }
      volumes:
        - name: tmp
          emptyDir: { sizeLimit: 2Gi }
  volumeClaimTemplates:
    - metadata:
        name: spool
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
