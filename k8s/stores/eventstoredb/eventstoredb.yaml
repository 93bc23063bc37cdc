# One node. Without TLS it has no passwords either, so only the network policies keep others out of the log.
apiVersion: v1
kind: Service
metadata: { name: eventstoredb }
spec:
  selector: { app.kubernetes.io/name: eventstoredb }
  ports: [{ port: 2113 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: eventstoredb }
spec:
  serviceName: eventstoredb
  selector: { matchLabels: { app.kubernetes.io/name: eventstoredb } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 20Gi } } }
  template:
    metadata: { labels: { app.kubernetes.io/name: eventstoredb, app.kubernetes.io/component: store } }
    spec:
      securityContext:
        {
          runAsNonRoot: true,
          runAsUser: 1000,
          fsGroup: 1000,
          fsGroupChangePolicy: OnRootMismatch,
          seccompProfile: { type: RuntimeDefault },
        }
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: eventstoredb
          image: docker.kurrent.io/eventstore/eventstoredb-ee:24.10
          env:
            - { name: EVENTSTORE_CLUSTER_SIZE, value: '1' }
            - { name: EVENTSTORE_NODE_PORT, value: '2113' }
            - { name: EVENTSTORE_INSECURE, value: 'true' }
            - { name: EVENTSTORE_TELEMETRY_OPTOUT, value: 'true' }
          readinessProbe: { httpGet: { path: /health/live, port: 2113 }, timeoutSeconds: 3 }
          resources: { requests: { cpu: 250m, memory: 1Gi }, limits: { memory: 4Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /var/lib/eventstore }
            - { name: logs, mountPath: /var/log/eventstore }
            - { name: tmp, mountPath: /tmp }
      volumes: [{ name: logs, emptyDir: {} }, { name: tmp, emptyDir: {} }]
