apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml, service.yaml, disruption-budget.yaml]

images:
  - name: streamer
    newName: streamer  # Where you pushed the image
    newTag: 0.4.0

# Any STREAMER_* setting. A change here rolls the workers.
configMapGenerator:
  - name: streamer
    literals:
      - STREAMER_BROKERS=kafka:9092
      - STREAMER_PREFIX=streamer
