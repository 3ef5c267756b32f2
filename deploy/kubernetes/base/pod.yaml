# What the primary's and the replicas' pods have in common.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9467"
    spec:
      automountServiceAccountToken: false
      # A service named celltaxa would otherwise set CELLTAXA_* variables.
      enableServiceLinks: false
      # Longer than the drain's notice and its 20 seconds together.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: celltaxa
          image: celltaxa
          ports:
            - name: grpc
              containerPort: 7467
            - name: metrics
              containerPort: 9467
            - name: health
              containerPort: 7468
          # The kubelet's gRPC probes cannot use TLS, so health has its own port.
          startupProbe:
            grpc: {port: 7468, service: liveness}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            grpc: {port: 7468, service: liveness}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 7468}
            periodSeconds: 3
            timeoutSeconds: 3
            failureThreshold: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tls, mountPath: /etc/celltaxa/tls, readOnly: true}
      volumes:
        - name: tls
          secret:
            secretName: celltaxa-tls
            defaultMode: 0440
