# What every service has. The folder of each one gives it a name, and adds the keys that it needs.
resources: [service.yaml]
