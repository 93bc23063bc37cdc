resources: [nats.yaml, ../../../infra/nats]
