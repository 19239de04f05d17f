package chaos

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/services/pipeline"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

const (
	channel      = "main"
	replicasEach = 2
	// Each NATS server's store, which is small enough to fill.
	storeBytes = 64 << 20
)

// script's sentences take about 8 s each. A word starts every 2.5 s or sooner, so a caption that comes later than that
// is late, and not just waiting for the signer.
func script() bulletin.Script {
	return bulletin.Script{{Headline: "Floods close the highway", Sentences: []string{"COWAN love ART", "DAWN like PERTH", "MCRAE like SAM"}}}
}

// station is the fleet, which outlasts each fault.
type station struct {
	t        *testing.T
	nats     *fleettest.Cluster
	feed     *fleettest.Feed
	witness  *witness
	balancer *balancer
	assets   string
	delay    time.Duration

	// Those that should be running, and how many have been started.
	replicas []*replica
	started  int
	// One for each captioner that has ever run.
	viewers []*viewer
}

type replica struct {
	*fleettest.Service
	stage, name string
	viewer      *viewer
}

func openStation(t *testing.T) *station {
	fleettest.Program(t)
	s := &station{t: t, feed: fleettest.StartFeedOf(t, script(), keyframes), nats: fleettest.StartCluster(t, storeBytes), assets: fleettest.LightAssets(t)}
	s.witness, s.balancer = startWitness(t, s.nats.URL), startBalancer(t)
	s.repair()
	s.viewers[0].Captions.Await(t, "the first sentence", s.feed.Captioned)
	// Every owner of the tracker must then find the pin, or look for the signer afresh.
	s.command(t, `{"type": "pin", "box": [0, 0, 1, 1]}`)
	return s
}

// repair starts what is missing, and waits until it is ready.
func (s *station) repair() {
	for _, node := range s.nats.Nodes {
		if !node.Running() {
			node.Start(s.t)
		}
	}
	s.nats.AwaitHealthy(s.t)
	var fresh []*replica
	for _, name := range stages() {
		for range replicasEach - len(s.of(name)) {
			fresh = append(fresh, s.launch(name))
		}
	}
	for _, r := range fresh {
		s.admit(r)
	}
}

func (s *station) launch(stageName string) *replica {
	s.started++
	r := &replica{stage: stageName, name: fmt.Sprint(stageName, "-", s.started)}
	command := fleettest.Signwire(s.t, "serve", stageName, "--nats", s.nats.URL, "--replica", r.name, "--source", s.feed.URL)
	command.Env = append(command.Env, s.assets)
	r.Service = fleettest.Launch(s.t, command)
	s.replicas = append(s.replicas, r)
	if *logs != "" {
		s.t.Cleanup(func() {
			require.NoError(s.t, os.WriteFile(filepath.Join(*logs, r.name+".log"), []byte(r.Output()), 0o600))
		})
	}
	return r
}

func (s *station) admit(r *replica) {
	fleettest.AwaitOK(s.t, r.AwaitAddress(s.t).URL+"readyz")
	if r.stage == pipeline.Captioner {
		r.viewer = &viewer{Viewer: r.Watch(s.t, channel), replica: r.name}
		s.viewers = append(s.viewers, r.viewer)
		s.balancer.add(s.t, r.URL)
	}
}

// retire takes a replica off the list of those that should be running.
func (s *station) retire(r *replica) {
	s.replicas = slices.DeleteFunc(s.replicas, func(other *replica) bool { return other == r })
}

func (s *station) of(stageName string) []*replica {
	return slices.DeleteFunc(slices.Clone(s.replicas), func(r *replica) bool { return r.stage != stageName })
}

// owner returns the replica that holds a stage's lease, and the lease's number.
func (s *station) owner(t *testing.T, stageName string) (owner *replica, lease uint64) {
	t.Helper()
	await(t, "an owner of "+stageName, func() bool {
		last := s.witness.owner(stageName)
		at := slices.IndexFunc(s.replicas, func(r *replica) bool { return r.name == last.replica })
		if at >= 0 {
			owner, lease = s.replicas[at], last.lease
		}
		return at >= 0
	})
	return owner, lease
}

// captioner returns the oldest.
func (s *station) captioner() *replica { return s.of(pipeline.Captioner)[0] }

func (s *station) command(t *testing.T, body string) {
	t.Helper()
	s.captioner().Ask(t, fleettest.OperatorToken, "POST api/channels/"+channel+"/control "+body, http.StatusNoContent)
}

func (s *station) setDelay(t *testing.T, delay time.Duration) {
	t.Helper()
	if delay != s.delay {
		s.captioner().Ask(t, fleettest.OperatorToken, fmt.Sprintf(`PATCH api/channels/%s {"delay": %g}`, channel, delay.Seconds()), http.StatusOK)
		s.delay = delay
		// The picture stands still while the delay fills.
		s.captioner().viewer.Captions.Since(time.Now().Add(delay+time.Second)).Await(t, "a delayed caption", s.feed.Captioned)
	}
}

func await(t *testing.T, what string, met func() bool) {
	t.Helper()
	if !testkit.Within(patience, met) {
		t.Fatalf("gave up waiting for %s", what)
	}
}
