apiVersion: apps/v1
kind: Deployment
metadata: { name: charter }
spec:
  template:
    metadata: { labels: { agent-charter/calls-outside: 'true' } }
    spec:
      containers:
        - name: charter
          env:
            - { name: CHARTER_SECRETS_DIR, value: /etc/charter/secrets }
            - { name: CHARTER_KUBERNETES_DIR, value: /etc/charter/kubernetes }
          volumeMounts:
            - { name: secrets, mountPath: /etc/charter/secrets, readOnly: true }
            - { name: kubernetes, mountPath: /etc/charter/kubernetes, readOnly: true }
      volumes:
        - name: secrets
          projected:
            defaultMode: 288
            sources:
              - secret: { name: charter-secrets, optional: true }
              - secret: { name: charter-model-secrets, optional: true }
        # To read the keys that sign service-account tokens, which any service account may do.
        - name: kubernetes
          projected:
            sources:
              - serviceAccountToken: { path: token }
              - configMap: { name: kube-root-ca.crt }
