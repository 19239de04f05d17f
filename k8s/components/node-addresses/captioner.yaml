apiVersion: apps/v1
kind: Deployment
metadata:
  name: captioner
  namespace: signwire
spec:
  template:
    spec:
      containers:
        - name: signwire
          command:
            - sh
            - -ec
            - SIGNWIRE_PUBLIC_IP=`cat "/etc/node-addresses/$NODE_NAME"`; exec signwire "$@"
            - sh
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
          volumeMounts:
            - {name: node-addresses, mountPath: /etc/node-addresses, readOnly: true}
      volumes:
        - name: node-addresses
          configMap: {name: node-addresses}
