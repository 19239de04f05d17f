apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: signwire

resources:
  - namespace.yaml
  - nats.yaml
  - ingest.yaml
  - tracker.yaml
  - fsdetect.yaml
  - scene.yaml
  - translator.yaml
  - captioner.yaml
  - viewers.yaml
  - network.yaml

# A changed file gets a new name, which rolls the pods that read it.
configMapGenerator:
  - name: signwire
    files: [signwire.yaml]
  - name: nats
    files: [nats.conf]

patches:
  - path: every-stage.yaml
    target: {kind: Deployment, labelSelector: app.kubernetes.io/name=signwire}
