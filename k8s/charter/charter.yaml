# The charter that the overlays deploy. After adding or removing a file here, run "charter cluster kustomize".
org: example

# Accepting a proposal yields a patch to commit, and only the Job's apply changes the charter.
review: git

members:
  owner: { tier: executive } # whose token is owner.token

workloads:
  # The Job that applies this folder. It may spawn no agent and decide nothing.
  gitops:
    # Yours is the "issuer" in: kubectl get --raw /.well-known/openid-configuration
    issuer: https://kubernetes.default.svc.cluster.local
    audience: charter
    subject: system:serviceaccount:charter:charter-apply
    apply: true

integrations:
  compute: { kind: compute }

agents:
  assistant:
    permissions:
      - { allow: 'compute:run:*', mode: auto }
