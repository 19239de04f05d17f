apiVersion: apps/v1
kind: Deployment
metadata:
  name: captioner
  labels: &labels {app.kubernetes.io/name: signwire, app.kubernetes.io/component: captioner}
spec:
  # A new replica airs no caption until the longest delay has passed.
  minReadySeconds: 65
  # A surge would need a node with no captioner, and wait for ever without one.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      # One to a node: see viewers.yaml.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: *labels
      containers:
        - name: signwire
          image: signwire
          args: [serve, captioner]
          envFrom:
            - secretRef: {name: tokens}
            - secretRef: {name: secret-key}
          env:
            - {name: SIGNWIRE_MEDIA_PORT, value: "30189"}
            - name: SIGNWIRE_PUBLIC_IP
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
            # Where the ingress controller's pods are.
            - {name: SIGNWIRE_TRUSTED_PROXY, value: 10.0.0.0/8}
          ports:
            - {name: media-udp, containerPort: 30189, protocol: UDP}
            - {name: media-tcp, containerPort: 30189, protocol: TCP}
          resources:
            requests: {cpu: 1500m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: captioner
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: captioner}
  minReplicas: 2
  maxReplicas: 30
  metrics:
    - type: Pods
      pods:
        metric: {name: signwire_viewers}
        target: {type: AverageValue, averageValue: "500"}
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
  name: captioner
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: signwire, app.kubernetes.io/component: captioner}
