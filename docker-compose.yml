# A whole cluster on one machine: `npm run compose:init && docker compose up`. See docs/operations.md.
name: charter

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-settings: &settings
  CHARTER_URL: http://gateway:7700
  CHARTER_LOG_URL: esdb://eventstoredb:2113?tls=false
  CHARTER_DATABASE_URL_FILE: /run/secrets/database.url
  CHARTER_NATS_URL_FILE: /run/secrets/nats.url
  CHARTER_KEYS_DIR: /run/secrets
  OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318

x-service: &service
  <<: *confined
  build: { context: ., dockerfile: infra/Dockerfile }
  init: true
  read_only: true
  tmpfs: [/tmp]
  stop_grace_period: 45s
  environment: *settings
  # A service that calls the outside world also joins `default`.
  networks: [inside]
  depends_on: [nats, postgres, eventstoredb]

services:
  gateway:
    <<: *service
    command: serve gateway --host 0.0.0.0
    secrets:
      [{ source: nats-gateway.url, target: nats.url }, database.url, content.key, secrets.key, signing.pub]
    networks: [inside, default]
    ports: ['127.0.0.1:7700:7700']
    # It stops first, so that its calls in flight can still be recorded.
    depends_on: [policy]

  policy:
    <<: *service
    command: serve policy --host 0.0.0.0 --dir /etc/charter/folder
    secrets:
      [{ source: nats-policy.url, target: nats.url }, database.url, content.key, signing.key, owner.token]
    environment: { <<: *settings, CHARTER_OWNER_TOKEN_FILE: /run/secrets/owner.token }
    volumes: ['./charter:/etc/charter/folder:ro']

  decision-queue:
    <<: *service
    command: serve decision-queue --host 0.0.0.0
    secrets: [{ source: nats-decision-queue.url, target: nats.url }, database.url, content.key]

  dialectic:
    <<: *service
    command: serve dialectic --host 0.0.0.0
    secrets: [{ source: nats-dialectic.url, target: nats.url }, database.url, content.key, secrets.key]
    networks: [inside, default]

  memory:
    <<: *service
    command: serve memory --host 0.0.0.0
    secrets: [{ source: nats-memory.url, target: nats.url }, database.url, content.key, secrets.key]
    networks: [inside, default]

  post-mortem:
    <<: *service
    command: serve post-mortem --host 0.0.0.0
    secrets: [{ source: nats-post-mortem.url, target: nats.url }, database.url, content.key, secrets.key]
    networks: [inside, default]

  # For backup and restore: docker compose run --rm -T operator backup - > charter.backup
  operator:
    <<: *service
    profiles: [operator]
    restart: 'no'
    secrets: [database.url, content.key, secrets.key, signing.key, signing.pub]
    read_only: false
    tmpfs: []

  nats:
    <<: *confined
    image: nats:2.11-alpine
    entrypoint: [sh, -c]
    command: ['. /run/secrets/nats.env && exec nats-server --config /etc/nats/nats.conf --store_dir /data']
    secrets: [nats.env]
    volumes: ['./infra/nats/nats.conf:/etc/nats/nats.conf:ro', 'nats:/data']
    networks: [inside]

  postgres:
    <<: *confined
    image: postgres:17-alpine
    user: postgres
    command: postgres -c max_connections=400
    environment: { POSTGRES_USER: charter, POSTGRES_PASSWORD_FILE: /run/secrets/postgres.password }
    secrets: [postgres.password]
    volumes: ['postgres:/var/lib/postgresql/data']
    networks: [inside]

  # Without TLS it has no passwords either, so only the `inside` network may reach it.
  eventstoredb:
    <<: *confined
    image: docker.kurrent.io/eventstore/eventstoredb-ee:24.10
    environment:
      EVENTSTORE_CLUSTER_SIZE: '1'
      EVENTSTORE_NODE_PORT: '2113'
      EVENTSTORE_INSECURE: 'true'
      EVENTSTORE_TELEMETRY_OPTOUT: 'true'
    volumes: ['eventstoredb:/var/lib/eventstore']
    networks: [inside]

  collector:
    <<: *confined
    image: otel/opentelemetry-collector-contrib:0.135.0
    environment: { TRACES_ENDPOINT: 'http://jaeger:4318' }
    volumes: ['./infra/observability/collector.yaml:/etc/otelcol-contrib/config.yaml:ro']
    networks: [inside, viewers]

  jaeger:
    <<: *confined
    image: jaegertracing/jaeger:2.10.0
    ports: ['127.0.0.1:16686:16686']
    networks: [viewers]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command: --config.file=/etc/charter/prometheus.yaml --storage.tsdb.path=/prometheus
    volumes: ['./infra/observability:/etc/charter:ro', 'prometheus:/prometheus']
    ports: ['127.0.0.1:9090:9090']
    networks: [viewers]

networks:
  inside: { internal: true }
  viewers: {}

volumes:
  eventstoredb: {}
  nats: {}
  postgres: {}
  prometheus: {}

# `npm run compose:init` writes these, with new random values.
secrets:
  content.key: { file: secrets/content.key }
  secrets.key: { file: secrets/secrets.key }
  signing.key: { file: secrets/signing.key }
  signing.pub: { file: secrets/signing.pub }
  owner.token: { file: secrets/owner.token }
  database.url: { file: secrets/database.url }
  postgres.password: { file: secrets/postgres.password }
  nats.env: { file: secrets/nats.env }
  nats-gateway.url: { file: secrets/nats-gateway.url }
  nats-policy.url: { file: secrets/nats-policy.url }
  nats-decision-queue.url: { file: secrets/nats-decision-queue.url }
  nats-memory.url: { file: secrets/nats-memory.url }
  nats-dialectic.url: { file: secrets/nats-dialectic.url }
  nats-post-mortem.url: { file: secrets/nats-post-mortem.url }
