package chaos

import (
	"flag"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/pipeline"
	"signwire/test/fleettest"
)

var (
	enabled = flag.Bool("chaos", false, "run the faults, which takes minutes and an idle machine")
	chosen  = flag.String("fault", "", "a regular expression that chooses faults by name")
	logs    = flag.String("logs", "", "a folder for the output of every process")
)

const (
	// Captions must resume this soon after a replica is lost.
	promised = 5 * time.Second
	// The picture may stand still this long while it is said to go on. Viewers are told that the feed is down after that.
	longestStill = 3 * time.Second
	// What has not happened this long after its cause counts as never happening.
	patience = 45 * time.Second

	keyframes    = 10 * time.Second
	pictureDelay = 3 * time.Second
)

func TestMain(m *testing.M) { fleettest.Main(m) }

func stages() []string {
	return []string{pipeline.Ingest, pipeline.Tracker, pipeline.Fsdetect, pipeline.Scene, pipeline.Translator, pipeline.Captioner}
}

type fault struct {
	name  string
	delay time.Duration
	run   func(*trial)
}

func faults() (all []fault) {
	for _, name := range stages() {
		all = append(all, fault{name: "kill-" + name, run: killing(name)}, fault{name: "freeze-" + name, run: freezing(name)})
	}
	all = append(all,
		fault{name: "hold-and-pin", run: holdAndPin},
		fault{name: "nats-leader", run: killLeader},
		fault{name: "nats-leaderless", run: loseQuorum},
		fault{name: "nats-restart", run: restartNATS},
		fault{name: "store-full", run: fillStore},
		fault{name: "feed-cut", run: cutFeed},
		fault{name: "rolling-restart", run: rollingRestart},
	)
	for _, name := range []string{pipeline.Ingest, pipeline.Tracker, pipeline.Translator, pipeline.Captioner} {
		all = append(all, fault{name: "delayed-kill-" + name, delay: pictureDelay, run: killing(name)})
	}
	return all
}

func TestFaults(t *testing.T) {
	if !*enabled {
		t.Skip("skipped: run make chaos")
	}
	pattern, err := regexp.Compile(*chosen)
	require.NoError(t, err, "-fault")
	selected := slices.DeleteFunc(faults(), func(f fault) bool { return !pattern.MatchString(f.name) })
	require.NotEmpty(t, selected, "-fault matches none of the names in docs/benchmarks.md")

	s := openStation(t)
	var rows []*row
	defer func() { printTable(rows) }()
	for _, f := range selected {
		result := &row{name: f.name}
		rows = append(rows, result)
		result.passed = t.Run(f.name, func(t *testing.T) {
			s.repair()
			s.setDelay(t, f.delay)
			tried := &trial{T: t, station: s, row: result}
			defer tried.explain()
			f.run(tried)
			tried.checkAired()
		})
	}
	for _, r := range s.replicas {
		require.True(t, r.Running(), "%s has ended by itself", r.name)
	}
}
