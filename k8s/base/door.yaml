# The one way in. Put an Ingress or a Gateway that ends TLS in front of it.
apiVersion: v1
kind: Service
metadata: { name: gateway }
spec:
  selector: { app.kubernetes.io/name: charter, app.kubernetes.io/component: gateway }
  ports: [{ name: http, port: 7700, targetPort: http }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: gateway }
spec:
  podSelector: { matchLabels: { app.kubernetes.io/component: gateway } }
  policyTypes: [Ingress]
  ingress: [{ ports: [{ port: 7700 }] }]
