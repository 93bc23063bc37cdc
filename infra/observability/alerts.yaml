groups:
  - name: charter
    rules:
      - alert: CharterSilent
        expr: absent(charter_ready)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No Charter process is reporting. Check the services and the collector.

      - alert: CharterServiceNotReady
        expr: max by (job) (charter_ready) == 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.job }} is ready. Its /readyz names the check that fails.

      - alert: CharterActionsFailing
        expr: >
          sum(rate(charter_action_duration_seconds_count{state=~"failed|unknown|error"}[10m]))
          / sum(rate(charter_action_duration_seconds_count[10m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than a tenth of actions fail. See `charter actions --state failed`.

      - alert: CharterDenialsHigh
        expr: >
          sum by (workspace, agent) (rate(charter_decisions_total{decision="deny"}[10m]))
          / sum by (workspace, agent) (rate(charter_decisions_total[10m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most of {{ $labels.agent }}'s actions are denied. See `charter actions --state denied`.

      - alert: CharterQueueWaiting
        expr: max(charter_queue_age_seconds) > 24 * 3600
        labels: { severity: warning }
        annotations:
          summary: A decision has waited for over a day. See `charter queue`.

      - alert: CharterProjectionBehind
        expr: max by (projection) (charter_projection_lag_seconds) > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.projection }} projection is behind the log. Check the database.

      - alert: CharterDrift
        expr: max(charter_drift) == 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The charter folder differs from the charter in force. Run `charter apply` or `charter pull`.
