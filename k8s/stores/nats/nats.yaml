# One server. It holds the only copy of nothing, but every call fails while it restarts.
apiVersion: v1
kind: Service
metadata: { name: nats }
spec:
  selector: { app.kubernetes.io/name: nats }
  ports: [{ port: 4222 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: nats }
spec:
  serviceName: nats
  selector: { matchLabels: { app.kubernetes.io/name: nats } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 2Gi } } }
  template:
    metadata: { labels: { app.kubernetes.io/name: nats, app.kubernetes.io/component: store } }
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
        - name: nats
          image: nats:2.11-alpine
          command: [sh, -c]
          args: ['. /etc/secrets/nats.env && exec nats-server --config /etc/nats/nats.conf --store_dir /data']
          readinessProbe: { tcpSocket: { port: 4222 }, periodSeconds: 5 }
          livenessProbe: { tcpSocket: { port: 4222 }, initialDelaySeconds: 30 }
          resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 1Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/nats, readOnly: true }
            - { name: secrets, mountPath: /etc/secrets, readOnly: true }
      volumes:
        - { name: config, configMap: { name: nats } }
        - name: secrets
          secret: { secretName: charter, defaultMode: 288, items: [{ key: nats.env, path: nats.env }] }
