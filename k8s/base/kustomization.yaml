# Charter's own services. An overlay adds the stores, the settings and the charter folder.
resources:
  - namespace.yaml
  - network.yaml
  - door.yaml
  - apply.yaml
  - operator.yaml
  - gateway
  - policy
  - decision-queue
  - dialectic
  - post-mortem
  - memory
configMapGenerator:
  - name: charter-settings
    literals:
      - CHARTER_URL=http://gateway:7700
      - CHARTER_KEYS_DIR=/etc/charter/keys
      - CHARTER_NATS_URL_FILE=/etc/charter/keys/nats.url
      - CHARTER_DATABASE_URL_FILE=/etc/charter/keys/database.url
