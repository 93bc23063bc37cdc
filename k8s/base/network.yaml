# Nothing may come in, and only DNS may go out, unless another policy says so.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: closed }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
# The stores, the bus and the gateway in this namespace, and an OTLP collector in any.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: charter }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/name: charter } }
  policyTypes: [Egress]
  egress:
    - to: [{ podSelector: {} }]
    - to: [{ namespaceSelector: {} }]
      ports: [{ port: 4317 }, { port: 4318 }]
---
# For the services that call integrations, identity providers or models.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: outside }
spec:
  podSelector: { matchLabels: { agent-charter/calls-outside: 'true' } }
  policyTypes: [Egress]
  egress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: stores }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/component: store } }
  policyTypes: [Ingress]
  ingress:
    - from: [{ podSelector: { matchLabels: { app.kubernetes.io/name: charter } } }]
