# The API, on any ready worker.
apiVersion: v1
kind: Service
metadata:
  name: streamer
spec:
  selector: {app.kubernetes.io/name: streamer}
  ports:
    - {name: http, port: 6066, targetPort: http}
---
# A name with the address of every worker, ready or not, for Prometheus's DNS discovery.
apiVersion: v1
kind: Service
metadata:
  name: streamer-workers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: streamer}
  ports:
    - {name: http, port: 6066, targetPort: http}
