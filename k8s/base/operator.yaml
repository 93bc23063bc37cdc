# A place to run `charter backup` and its kin. It holds every key, so it has no pod until someone scales it up.
apiVersion: apps/v1
kind: Deployment
metadata: { name: operator }
spec:
  replicas: 0
  selector:
    matchLabels: &labels { app.kubernetes.io/name: charter, app.kubernetes.io/component: operator }
  template:
    metadata: { labels: *labels }
    spec:
      terminationGracePeriodSeconds: 1
      securityContext:
        { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: charter
          image: agent-charter
          command: [sleep, infinity]
          envFrom: [{ configMapRef: { name: charter-settings } }]
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: keys, mountPath: /etc/charter/keys, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: keys, secret: { secretName: charter, defaultMode: 288 } }
        - { name: tmp, emptyDir: {} }
