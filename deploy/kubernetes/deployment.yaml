apiVersion: apps/v1
kind: Deployment
metadata:
  name: streamer
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: streamer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: streamer}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "6066"
    spec:
      # Otherwise a Service named streamer-http would set STREAMER_HTTP_PORT to tcp://..., and so on for other names.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: streamer}
      containers:
        - name: worker
          image: streamer
          args: [run]
          envFrom:
            - configMapRef: {name: streamer}
            # For STREAMER_HTTP_TOKEN and STREAMER_SASL_PASSWORD
            - secretRef: {name: streamer, optional: true}
          ports:
            - {name: http, containerPort: 6066}
          # /healthz answers while the tables are still being read, so a long replay causes no restart.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          # A worker uses about one core at most, so it has no CPU limit to be throttled by.
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/streamer}
            - {name: tmp, mountPath: /tmp}
      # The data folder is a cache of Kafka's changelogs.
      volumes:
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
