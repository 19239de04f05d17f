apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nothing-but-dns
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    # To any address: NodeLocal DNSCache answers on the node's own network, at addresses that differ among clusters.
    - ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nats
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: nats}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: signwire}
      ports: [{protocol: TCP, port: 4222}]
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      ports: [{protocol: TCP, port: 6222}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      ports: [{protocol: TCP, port: 6222}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: every-stage
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: signwire}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {signwire/monitoring: "true"}
      ports: [{protocol: TCP, port: 8080}]
  egress:
    - to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: nats}
      ports: [{protocol: TCP, port: 4222}]
---
# The usual ports of each kind of source. Narrow this to your encoders: the operator's API can name any source.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ingest
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: signwire, app.kubernetes.io/component: ingest}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
      ports:
        # RTSP and RTSPS.
        - {protocol: TCP, port: 554}
        - {protocol: TCP, port: 8554}
        - {protocol: TCP, port: 322}
        - {protocol: TCP, port: 8322}
        # RTMP, RTMPS and HLS.
        - {protocol: TCP, port: 1935}
        - {protocol: TCP, port: 443}
        - {protocol: TCP, port: 80}
        # SRT has no usual port.
        - {protocol: UDP, port: 1024, endPort: 65535}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: captioner
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: signwire, app.kubernetes.io/component: captioner}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {signwire/ingress: "true"}
      ports: [{protocol: TCP, port: 8080}]
    # Media, from anywhere. The captioner only ever answers viewers, so it needs no rule for sending.
    - ports: [{protocol: UDP, port: 30189}, {protocol: TCP, port: 30189}]
  egress:
    # Traces.
    - to:
        - namespaceSelector:
            matchLabels: {signwire/monitoring: "true"}
      ports: [{protocol: TCP, port: 4318}]
    # Outputs, and the station's own playlist. Narrow this to your destinations: the operator's API can name any.
    - to:
        - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
      ports:
        # RTMP, RTMPS and HLS.
        - {protocol: TCP, port: 1935}
        - {protocol: TCP, port: 443}
        - {protocol: TCP, port: 80}
        # SRT and UDP have no usual port.
        - {protocol: UDP, port: 1024, endPort: 65535}
