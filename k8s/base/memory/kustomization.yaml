resources: [../service]
nameSuffix: -memory
labels: [{ pairs: { app.kubernetes.io/component: memory }, includeSelectors: true }]
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: nats-memory.url, path: nats.url } }
components: [../calls-models]
