apiVersion: apps/v1
kind: Deployment
metadata:
  name: fsdetect
  labels: &labels {app.kubernetes.io/name: signwire, app.kubernetes.io/component: fsdetect}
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
          args: [serve, fsdetect]
          env:
            - {name: SIGNWIRE_CAPACITY, value: "10"}
            - name: SIGNWIRE_OPERATOR_TOKEN
              valueFrom:
                secretKeyRef: {name: stages, key: token}
          resources:
            requests: {cpu: 500m, memory: 192Mi}
            limits: {memory: 512Mi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fsdetect
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fsdetect}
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
  name: fsdetect
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: signwire, app.kubernetes.io/component: fsdetect}
