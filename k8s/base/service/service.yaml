apiVersion: apps/v1
kind: Deployment
metadata: { name: charter }
spec:
  strategy: { rollingUpdate: { maxUnavailable: 0 } }
  selector: { matchLabels: { app.kubernetes.io/name: charter } }
  template:
    metadata: { labels: { app.kubernetes.io/name: charter } }
    spec:
      # Five seconds to leave the load balancer, and 45 to finish the calls in flight.
      terminationGracePeriodSeconds: 50
      # The pod's first process then reaps whatever an MCP server leaves behind.
      shareProcessNamespace: true
      securityContext:
        { runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      automountServiceAccountToken: false
      enableServiceLinks: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/name: charter } }
      containers:
        - name: charter
          image: agent-charter
          args: [serve, $(SERVICE), --host, 0.0.0.0]
          env:
            - name: SERVICE
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/component']" } }
          envFrom: [{ configMapRef: { name: charter-settings } }]
          ports: [{ name: http, containerPort: 7700 }]
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 30 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 5, timeoutSeconds: 3 }
          lifecycle: { preStop: { exec: { command: [sleep, '5'] } } }
          resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 1Gi } }
          securityContext:
            { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts:
            - { name: keys, mountPath: /etc/charter/keys, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: keys
          secret:
            secretName: charter
            defaultMode: 288 # 0440
            items: [{ key: database.url, path: database.url }, { key: content.key, path: content.key }]
        - { name: tmp, emptyDir: {} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: charter }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app.kubernetes.io/name: charter } }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: charter }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: charter }
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - { type: Resource, resource: { name: cpu, target: { type: AverageValue, averageValue: 600m } } }
