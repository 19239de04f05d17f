package deploy

import (
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/testkit"
)

// cluster is a control plane on loopback, whose nodes have no kubelet: pods are admitted and placed, and never run.
type cluster struct {
	t      *testing.T
	config string
}

func startCluster(t *testing.T) cluster {
	t.Helper()
	dir, token := t.TempDir(), rand.Text()
	c := cluster{t: t, config: filepath.Join(dir, "kubeconfig")}
	store, peer, server := "http://"+feedtest.FreeAddress(t), "http://"+feedtest.FreeAddress(t), feedtest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(server)
	key, tokens := filepath.Join(dir, "accounts.key"), filepath.Join(dir, "tokens.csv")
	output(t, exec.Command("openssl", "genrsa", "-out", key, "2048"))
	write(t, tokens, token+",admin,admin,system:masters\n")
	write(t, c.config, fmt.Sprintf(`
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://%s", certificate-authority: %q}}]
users: [{name: admin, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: admin, namespace: signwire}}]
current-context: test
`, server, filepath.Join(dir, "apiserver.crt"), token))

	testkit.Launch(t, tool(t, "etcd", "--data-dir", filepath.Join(dir, "etcd"), "--unsafe-no-fsync", "--listen-client-urls", store,
		"--advertise-client-urls", store, "--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer))
	api := testkit.Launch(t, tool(t, "kube-apiserver", "--etcd-servers", store, "--cert-dir", dir, "--token-auth-file", tokens,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--authorization-mode", "RBAC", "--service-cluster-ip-range", "10.96.0.0/16", "--disable-admission-plugins", "TaintNodesByCondition",
		"--service-account-issuer", "https://"+server, "--service-account-key-file", key, "--service-account-signing-key-file", key))
	testkit.Eventually(t, "the API server", func() bool {
		require.True(t, api.Running())
		return c.command("", "get", "--raw", "/readyz").Run() == nil
	})
	testkit.Launch(t, tool(t, "kube-controller-manager", "--kubeconfig", c.config, "--leader-elect=false", "--secure-port", "0", "--controllers",
		"deployment,replicaset,statefulset,horizontalpodautoscaling,disruption,persistentvolume-binder,serviceaccount", "--horizontal-pod-autoscaler-sync-period", "1s"))
	testkit.Launch(t, tool(t, "kube-scheduler", "--kubeconfig", c.config, "--leader-elect=false", "--secure-port", "0"))
	return c
}

func (c cluster) command(input string, arguments ...string) *exec.Cmd {
	command := tool(c.t, "kubectl", append([]string{"--kubeconfig", c.config, "--warnings-as-errors"}, arguments...)...)
	command.Stdin = strings.NewReader(input)
	return command
}

func (c cluster) kubectl(input string, arguments ...string) string {
	c.t.Helper()
	return output(c.t, c.command(input, arguments...))
}

// column returns one field of each object that has it.
func (c cluster) column(kind, field string, arguments ...string) []string {
	c.t.Helper()
	return strings.Fields(c.kubectl("", append([]string{"get", kind, "-o", "jsonpath={.items[*]." + field + "}"}, arguments...)...))
}

func (c cluster) addNodes() {
	for _, name := range []string{"a", "b", "c"} {
		c.kubectl(strings.ReplaceAll(`
apiVersion: v1
kind: Node
metadata: {name: NAME, labels: {kubernetes.io/hostname: NAME}}
status: {capacity: {cpu: 16, memory: 32Gi, pods: 110, nvidia.com/gpu: 1}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: NAME}
spec: {capacity: {storage: 50Gi}, accessModes: [ReadWriteOnce], csi: {driver: disks.example.org, volumeHandle: NAME}}
`, "NAME", "node-"+name), "create", "-f", "-")
	}
}

// nodesOf returns where a workload's pods are, once some number of them have been placed.
func (c cluster) nodesOf(selector string, pods int) (nodes []string) {
	c.t.Helper()
	placed := testkit.Within(testkit.Patience, func() bool {
		nodes = c.column("pods", "spec.nodeName", "-l", selector)
		return len(nodes) == pods
	})
	if !placed {
		c.t.Fatalf("%d pods of %s were placed, and not %d:\n%s", len(nodes), selector, pods, c.kubectl("", "events", "--types=Warning"))
	}
	return slices.Compact(slices.Sorted(slices.Values(nodes)))
}

func TestAControlPlaneAdmitsAndPlacesEveryPod(t *testing.T) {
	needsValidate(t)
	for name, overlay := range map[string]string{"cpu": "k8s/overlays/cpu", "gpu": "k8s/overlays/gpu", "nat": behindNAT(t, nodeName, outsideAddress)} {
		t.Run(name, func(t *testing.T) {
			c := startCluster(t)
			c.addNodes()
			c.kubectl("", "apply", "--validate=strict", "-k", overlay)
			c.kubectl(makeSecrets(t, "rtsp://encoder.example/news"), "create", "--validate=strict", "-f", "-")

			require.Len(t, c.nodesOf("app.kubernetes.io/name=nats", 3), 3, "each NATS server has a node to itself")
			// The second replica is the autoscaler's doing.
			for _, stage := range stages {
				c.nodesOf("app.kubernetes.io/component="+stage, 2)
			}
			testkit.Eventually(t, "each disruption budget to find its pods", func() bool {
				return strings.Join(slices.Sorted(slices.Values(c.column("poddisruptionbudgets", "status.expectedPods"))), "") == "2222223"
			})
			if name == "cpu" {
				requireServices(t, c)
				requireRestricted(t, c)
				requireOneCaptionerToANode(t, c)
			}
		})
	}
}

func requireServices(t *testing.T, c cluster) {
	t.Helper()
	for service, pods := range map[string]int{"nats": 3, "captioner": 2, "media": 2} {
		selector := strings.TrimSuffix(c.kubectl("", "get", "service", service, "-o", `go-template={{range $k, $v := .spec.selector}}{{$k}}={{$v}},{{end}}`), ",")
		require.Len(t, c.column("pods", "metadata.name", "-l", selector), pods, service)
		require.Subset(t, c.column("pods", "spec.containers[*].ports[*].name", "-l", selector),
			c.column("services", "spec.ports[*].targetPort", "--field-selector", "metadata.name="+service), service)
	}
	// A candidate names the port that the process listens on, so the node's has to be the same.
	ports := map[string]bool{}
	for _, port := range slices.Concat(c.column("services", "spec.ports[*].nodePort"), c.column("pods", `spec.containers[*].env[?(@.name=="SIGNWIRE_MEDIA_PORT")].value`)) {
		ports[port] = true
	}
	require.Equal(t, []string{"30189"}, slices.Collect(maps.Keys(ports)))
}

// requireRestricted shows that admission was not idle: a pod that only the restricted level refuses is refused.
func requireRestricted(t *testing.T, c cluster) {
	t.Helper()
	refusal, err := c.command("", "run", "plain", "--image", "signwire:cpu").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(refusal), `violates PodSecurity "restricted`)
}

func requireOneCaptionerToANode(t *testing.T, c cluster) {
	t.Helper()
	const captioners = "app.kubernetes.io/component=captioner"
	c.kubectl("", "scale", "deployment", "captioner", "--replicas", "4")
	testkit.Eventually(t, "a fourth captioner to find no node", func() bool {
		return strings.Contains(strings.Join(c.column("pods", "status.conditions[*].message", "-l", captioners), " "), "anti-affinity")
	})
	require.Len(t, c.nodesOf(captioners, 3), 3)
}
