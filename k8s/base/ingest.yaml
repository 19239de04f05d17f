apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingest
  labels: &labels {app.kubernetes.io/name: signwire, app.kubernetes.io/component: ingest}
spec:
  minReadySeconds: 5
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: signwire
          image: signwire
          args: [serve, ingest]
          envFrom:
            - secretRef: {name: sources}
            - secretRef: {name: secret-key}
          env:
            - {name: SIGNWIRE_CAPACITY, value: "10"}
            - name: SIGNWIRE_OPERATOR_TOKEN
              valueFrom:
                secretKeyRef: {name: stages, key: token}
          resources:
            requests: {cpu: 300m, memory: 192Mi}
            limits: {memory: 1Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ingest
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ingest}
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Pods
      pods:
        metric: {name: signwire_lease_usage_ratio}
        target: {type: AverageValue, averageValue: 500m}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
  behavior:
    scaleDown:
      policies: [{type: Pods, value: 1, periodSeconds: 60}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ingest
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: signwire, app.kubernetes.io/component: ingest}
