# For nodes behind one-to-one NAT, as in most clouds. A pod can learn only its node's own address, so the captioner
# looks the outside one up in the ConfigMap node-addresses, which has a key for each node's name.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - path: captioner.yaml
