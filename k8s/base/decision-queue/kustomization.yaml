resources: [../service]
nameSuffix: -decision-queue
labels: [{ pairs: { app.kubernetes.io/component: decision-queue }, includeSelectors: true }]
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: nats-decision-queue.url, path: nats.url } }
