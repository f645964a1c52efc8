# Control as a Deployment of its own: the planes scale apart, and an edge's pod holds none of control's rights.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: waypost
labels:
  - pairs:
      app.kubernetes.io/name: waypost
    includeSelectors: true
resources:
  - ../../base
  - control.yaml
  - scaling.yaml
  - network.yaml
patches:
  - path: edge.yaml
images:
  - name: waypost
    newTag: dev
