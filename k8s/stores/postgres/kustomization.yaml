resources: [postgres.yaml]
