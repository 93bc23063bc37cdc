apiVersion: apps/v1
kind: Deployment
metadata: { name: charter }
spec:
  template:
    spec:
      containers:
        - name: charter
          args: [serve, policy, --host, 0.0.0.0, --dir, /etc/charter/folder]
          env: [{ name: CHARTER_OWNER_TOKEN_FILE, value: /etc/charter/keys/owner.token }]
          volumeMounts: [{ name: folder, mountPath: /etc/charter/folder, readOnly: true }]
      volumes: [{ name: folder, configMap: { name: charter-folder } }]
