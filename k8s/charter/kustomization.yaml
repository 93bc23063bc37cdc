# Written by "charter cluster kustomize". Run it again after adding or removing a file.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
  - name: charter-folder
    files:
      - file-0=charter.yaml
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: charter-policy
      spec:
        template:
          spec:
            volumes:
              - name: folder
                configMap:
                  items:
                    - key: file-0
                      path: charter.yaml
  - patch: |
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: charter-apply
      spec:
        template:
          spec:
            volumes:
              - name: folder
                configMap:
                  items:
                    - key: file-0
                      path: charter.yaml
