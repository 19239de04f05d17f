package fleettest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/testkit"
)

const (
	clusterSize = 3
	nodeConfig  = `
server_name: %s
listen: %q
http: %q
jetstream { store_dir: %q, max_file_store: %d }
cluster { name: signwire, listen: %q, routes: [%s] }
`
)

// Cluster is three nats-server processes with JetStream, of the release that signwire embeds.
type Cluster struct {
	// The three addresses, as --nats takes them.
	URL   string
	Nodes []*Node
}

// Node is one server. It keeps its ports and its store when it is started again.
type Node struct {
	*testkit.Process
	Name string
	// HOST:PORT for clients, and for monitoring.
	Address, Monitor string

	config string
}

// StartCluster waits until JetStream has a leader. Each server may store some bytes, or with -1 what the disk allows.
func StartCluster(tb testing.TB, storeBytes int64) *Cluster {
	tb.Helper()
	var ports, routes, urls []string
	for len(ports) < 3*clusterSize {
		if port := feedtest.FreeAddress(tb); !slices.Contains(ports, port) {
			ports = append(ports, port)
		}
	}
	for _, port := range ports[:clusterSize] {
		routes = append(routes, `"nats://`+port+`"`)
	}
	c := &Cluster{}
	for i := range clusterSize {
		dir := tb.TempDir()
		node := &Node{Name: fmt.Sprint("nats-", i), Address: ports[clusterSize+i], Monitor: ports[2*clusterSize+i], config: filepath.Join(dir, "nats.conf")}
		config := fmt.Sprintf(nodeConfig, node.Name, node.Address, node.Monitor, dir, storeBytes, ports[i], strings.Join(routes, ", "))
		require.NoError(tb, os.WriteFile(node.config, []byte(strings.Replace(config, ", max_file_store: -1", "", 1)), 0o600))
		node.Start(tb)
		c.Nodes, urls = append(c.Nodes, node), append(urls, "nats://"+node.Address)
	}
	c.URL = strings.Join(urls, ",")
	c.AwaitHealthy(tb)
	return c
}

// Start runs a server that has ended, and does not wait for it.
func (n *Node) Start(tb testing.TB) {
	tb.Helper()
	n.Process = testkit.Launch(tb, exec.Command(NATSServer(tb), "--config", n.config))
}

// AwaitHealthy waits until every server has caught up with a leader.
func (c *Cluster) AwaitHealthy(tb testing.TB) {
	tb.Helper()
	for _, node := range c.Nodes {
		testkit.Eventually(tb, node.Name+" to be healthy", func() bool {
			require.True(tb, node.Running(), "%s has ended", node.Name)
			return node.look("healthz", &struct{}{})
		})
	}
}

// Leader returns the server that leads the first stream whose name holds a text, or with no text, JetStream itself.
func (c *Cluster) Leader(tb testing.TB, stream string) (leader *Node) {
	tb.Helper()
	testkit.Eventually(tb, "a leader", func() bool {
		for _, node := range c.Nodes {
			if node.Running() && node.leads(stream) {
				leader = node
			}
		}
		return leader != nil
	})
	return leader
}

func (n *Node) leads(stream string) bool {
	type group struct{ Leader string }
	var report struct {
		Meta     group `json:"meta_cluster"`
		Accounts []struct {
			Streams []struct {
				Name    string
				Cluster group
			} `json:"stream_detail"`
		} `json:"account_details"`
	}
	if !n.look("jsz?streams=true", &report) || stream == "" {
		return report.Meta.Leader == n.Name
	}
	for _, account := range report.Accounts {
		for _, detail := range account.Streams {
			if strings.Contains(detail.Name, stream) {
				return detail.Cluster.Leader == n.Name
			}
		}
	}
	return false
}

// look reports whether a monitoring route answered 200.
func (n *Node) look(path string, answer any) bool {
	response, err := (&http.Client{Timeout: 2 * time.Second}).Get("http://" + n.Monitor + "/" + path)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK && json.NewDecoder(response.Body).Decode(answer) == nil
}
