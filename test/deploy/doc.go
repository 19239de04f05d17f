// Package deploy holds the tests of k8s/, systemd/, the Dockerfile and compose.yaml, none of which needs a container engine.
//
// fleet_test.go starts each pod's command as a process (pod_test.go), sees captions, and has a real Prometheus answer
// the dashboard (prometheus_test.go). With -validate, a real control plane takes the manifests (cluster_test.go) and
// the compose file's services run too (compose_test.go).
package deploy
