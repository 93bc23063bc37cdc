resources: [../service]
nameSuffix: -dialectic
labels: [{ pairs: { app.kubernetes.io/component: dialectic }, includeSelectors: true }]
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: nats-dialectic.url, path: nats.url } }
components: [../calls-models]
