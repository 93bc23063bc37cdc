# For teams that run nothing else: NATS, and everything that is stored in PostgreSQL.
namespace: charter
resources: [../../base, ../../stores/nats, ../../stores/postgres]
components: [../../charter]
images: [{ name: agent-charter, newName: agent-charter, newTag: 0.1.0 }]
configMapGenerator:
  - name: charter-settings
    behavior: merge
    # For traces and metrics, add OTEL_EXPORTER_OTLP_ENDPOINT.
    literals: ['CHARTER_LOG_URL_FILE=/etc/charter/keys/database.url']
