# Pages, signalling, events and exports. Any replica answers any request.
apiVersion: v1
kind: Service
metadata:
  name: captioner
spec:
  selector: {app.kubernetes.io/name: signwire, app.kubernetes.io/component: captioner}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: captioner
spec:
  tls:
    - {hosts: [captions.example.org], secretName: site-tls}
  rules:
    - host: captions.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: captioner, port: {name: http}}
---
# A session's media has to reach the replica that answered its offer, so it cannot be balanced, and the restricted
# level allows no host port. Each node has at most one captioner, which offers the node's address, and this Service
# takes what arrives on a node to that node's own pod.
apiVersion: v1
kind: Service
metadata:
  name: media
spec:
  type: NodePort
  externalTrafficPolicy: Local
  # A replica that is draining, or has lost NATS, keeps its viewers.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: signwire, app.kubernetes.io/component: captioner}
  ports:
    - {name: udp, protocol: UDP, port: 30189, nodePort: 30189, targetPort: media-udp}
    - {name: tcp, protocol: TCP, port: 30189, nodePort: 30189, targetPort: media-tcp}
