# OpenTelemetry Collector (the contrib build). Takes OTLP from the services, passes traces to the viewer that
# TRACES_ENDPOINT names, and offers metrics to Prometheus on port 8889. It listens on every interface of its
# container and has no authentication, so keep its ports on a private network.
receivers:
  otlp:
    protocols:
      grpc: { endpoint: '0.0.0.0:4317' }
      http: { endpoint: '0.0.0.0:4318' }

processors:
  memory_limiter: { check_interval: 1s, limit_mib: 400 }
  batch: {}

exporters:
  otlphttp:
    endpoint: ${env:TRACES_ENDPOINT}
  prometheus:
    endpoint: '0.0.0.0:8889'
    # Three export intervals, so that a replica that has gone stops reporting its last values.
    metric_expiration: 3m

service:
  pipelines:
    traces: { receivers: [otlp], processors: [memory_limiter, batch], exporters: [otlphttp] }
    metrics: { receivers: [otlp], processors: [memory_limiter, batch], exporters: [prometheus] }
