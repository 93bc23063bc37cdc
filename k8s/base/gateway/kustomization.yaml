resources: [../service]
nameSuffix: -gateway
labels: [{ pairs: { app.kubernetes.io/component: gateway }, includeSelectors: true }]
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: nats-gateway.url, path: nats.url } }
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: secrets.key, path: secrets.key } }
      - { op: add, path: /spec/template/spec/volumes/0/secret/items/-, value: { key: signing.pub, path: signing.pub } }
  - path: gateway.yaml
