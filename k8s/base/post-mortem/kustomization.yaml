resources: [../service]
nameSuffix: -post-mortem
labels: [{ pairs: { app.kubernetes.io/component: post-mortem }, includeSelectors: true }]
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: nats-post-mortem.url, path: nats.url } }
components: [../calls-models]
