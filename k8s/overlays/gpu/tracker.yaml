# The tracker is most of a channel's cost, so it alone gets a GPU and the larger image.
# The capacity and the requests are a starting point, and have not been measured on a GPU.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tracker
  namespace: signwire
spec:
  # A surge would need a GPU that nothing uses.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: signwire
          image: signwire:cuda
          env:
            # Fail, and do not fall back to a CPU that was not asked for.
            - {name: SIGNWIRE_DEVICE, value: cuda}
            # GKE mounts the driver here, and does not add it to the loader's cache.
            - {name: LD_LIBRARY_PATH, value: /usr/local/nvidia/lib64}
            - {name: SIGNWIRE_CAPACITY, value: "8"}
          resources:
            requests: {cpu: "3", memory: 4Gi}
            limits: {memory: 6Gi, nvidia.com/gpu: 1}
