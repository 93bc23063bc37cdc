# For a service that calls models: a way out, and the models' keys, but none of the integrations' secrets.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: { kind: Deployment }
    patch: |
      - { op: add, path: /spec/template/metadata/labels/agent-charter~1calls-outside, value: 'true' }
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: { name: CHARTER_SECRETS_DIR, value: /etc/charter/secrets }
      - op: add
        path: /spec/template/spec/containers/0/volumeMounts/-
        value: { name: secrets, mountPath: /etc/charter/secrets, readOnly: true }
      - op: add
        path: /spec/template/spec/volumes/-
        value: { name: secrets, secret: { secretName: charter-model-secrets, optional: true, defaultMode: 288 } }
