apiVersion: v1
kind: Namespace
metadata:
  name: signwire
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
    pod-security.kubernetes.io/audit: restricted
---
# Nothing here talks to the Kubernetes API.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: signwire
automountServiceAccountToken: false
