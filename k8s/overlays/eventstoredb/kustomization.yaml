# The default: the log in EventStoreDB, and the read models and the vault in PostgreSQL.
namespace: charter
resources: [../../base, ../../stores/nats, ../../stores/postgres, ../../stores/eventstoredb]
components: [../../charter]
images: [{ name: agent-charter, newName: agent-charter, newTag: 0.1.0 }]
configMapGenerator:
  - name: charter-settings
    behavior: merge
    # For traces and metrics, add OTEL_EXPORTER_OTLP_ENDPOINT.
    literals: ['CHARTER_LOG_URL=esdb://eventstoredb:2113?tls=false']
