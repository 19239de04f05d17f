# What the six stages' Deployments share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-stage
spec:
  template:
    spec:
      serviceAccountName: signwire
      automountServiceAccountToken: false
      # A Service whose name began with signwire would otherwise set SIGNWIRE_* variables.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: signwire}
          matchLabelKeys: [app.kubernetes.io/component]
      containers:
        - name: signwire
          command: [signwire]
          env:
            - {name: SIGNWIRE_CONFIG, value: /etc/signwire/signwire.yaml}
            - {name: SIGNWIRE_LISTEN, value: "0.0.0.0:8080"}
            - {name: SIGNWIRE_DRAIN, value: 20s}
            - name: SIGNWIRE_REPLICA
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: NATS_PASSWORD
              valueFrom:
                secretKeyRef: {name: nats, key: password}
            - name: SIGNWIRE_NATS
              value: "tls://signwire:$(NATS_PASSWORD)@nats-0.nats.signwire.svc:4222,\
                tls://signwire:$(NATS_PASSWORD)@nats-1.nats.signwire.svc:4222,\
                tls://signwire:$(NATS_PASSWORD)@nats-2.nats.signwire.svc:4222"
            - {name: SIGNWIRE_NATS_CA, value: /etc/nats-ca/ca.crt}
            - {name: SIGNWIRE_NATS_REPLICAS, value: "3"}
          ports:
            - {name: http, containerPort: 8080, protocol: TCP}
          # The port answers once the models have loaded.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/signwire, readOnly: true}
            - {name: nats-ca, mountPath: /etc/nats-ca, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: signwire}
        - name: nats-ca
          secret:
            secretName: nats-tls
            items: [{key: ca.crt, path: ca.crt}]
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
