# One server. To use a managed one instead, leave this out and put its address in database.url.
apiVersion: v1
kind: Service
metadata: { name: postgres }
spec:
  selector: { app.kubernetes.io/name: postgres }
  ports: [{ port: 5432 }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres }
spec:
  serviceName: postgres
  selector: { matchLabels: { app.kubernetes.io/name: postgres } }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 20Gi } } }
  template:
    metadata: { labels: { app.kubernetes.io/name: postgres, app.kubernetes.io/component: store } }
    spec:
      securityContext:
        {
          runAsNonRoot: true,
          runAsUser: 70,
          fsGroup: 70,
          fsGroupChangePolicy: OnRootMismatch,
          seccompProfile: { type: RuntimeDefault },
        }
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: postgres
          image: postgres:17-alpine
          args: [postgres, -c, max_connections=400]
          env:
            - { name: POSTGRES_USER, value: charter }
            - { name: POSTGRES_PASSWORD_FILE, value: /etc/secrets/postgres.password }
            - { name: PGDATA, value: /var/lib/postgresql/data/charter }
          readinessProbe: { exec: { command: [pg_isready, -h, 127.0.0.1, -U, charter] }, timeoutSeconds: 3 }
          resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { memory: 2Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: secrets, mountPath: /etc/secrets, readOnly: true }
            - { name: socket, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: secrets
          secret:
            secretName: charter
            defaultMode: 288
            items: [{ key: postgres.password, path: postgres.password }]
        - { name: socket, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
