# Applies the charter folder, as a workload that the charter lets do nothing else.
apiVersion: v1
kind: ServiceAccount
metadata: { name: charter-apply }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: charter-apply
  # A Job cannot be changed, so it has to be made anew for each version of the folder.
  annotations:
    argocd.argoproj.io/hook: PostSync
    kustomize.toolkit.fluxcd.io/force: enabled
spec:
  ttlSecondsAfterFinished: 120
  backoffLimit: 6
  template:
    metadata:
      labels: { app.kubernetes.io/name: charter-apply }
    spec:
      serviceAccountName: charter-apply
      restartPolicy: Never
      securityContext:
        { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: charter
          image: agent-charter
          args: [apply, /etc/charter/folder]
          env:
            - { name: CHARTER_URL, value: 'http://gateway:7700' }
            - { name: CHARTER_TOKEN_FILE, value: /etc/charter/identity/token }
          resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { memory: 512Mi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: identity, mountPath: /etc/charter/identity, readOnly: true }
            - { name: folder, mountPath: /etc/charter/folder, readOnly: true }
      volumes:
        - name: identity
          projected:
            sources: [{ serviceAccountToken: { audience: charter, expirationSeconds: 600, path: token } }]
        - { name: folder, configMap: { name: charter-folder } }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: charter-apply }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/name: charter-apply } }
  policyTypes: [Egress]
  egress:
    - to: [{ podSelector: { matchLabels: { app.kubernetes.io/component: gateway } } }]
