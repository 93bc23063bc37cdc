resources: [../service]
nameSuffix: -policy
labels: [{ pairs: { app.kubernetes.io/component: policy }, includeSelectors: true }]
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: nats-policy.url, path: nats.url } }
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: signing.key, path: signing.key } }
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: owner.token, path: owner.token } }
  - path: policy.yaml
