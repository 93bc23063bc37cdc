# Lets k8s/ use nats.conf, as Kustomize reads no single file from outside its own folder.
configMapGenerator:
  - name: nats
    files: [nats.conf]
