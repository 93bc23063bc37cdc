resources: [eventstoredb.yaml]
