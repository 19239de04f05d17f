package e2e

import (
	"encoding/json"
	"errors"
	"net/http"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/fleet/fleetstatus"
	"signwire/services/telemetry"
	"signwire/services/telemetry/latency"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

func cueTimings(t *testing.T, s *fleettest.Service, channel, query string) []latency.Summary {
	t.Helper()
	var list struct{ Cues []latency.Summary }
	require.NoError(t, json.Unmarshal([]byte(s.Ask(t, operatorToken, "GET api/channels/"+channel+"/cues"+query, http.StatusOK)), &list))
	return list.Cues
}

func cueTiming(t *testing.T, s *fleettest.Service, traceID string) (timing latency.Timing) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(s.Ask(t, operatorToken, "GET api/channels/news/cues/"+traceID, http.StatusOK)), &timing))
	return timing
}

// stall stops a process, as a starved or throttled host would, for longer than a cue may take and less long than
// a player waits. It returns two times between which the process stood still.
func stall(s *fleettest.Service, meanwhile func()) (frozen, thawed time.Time) {
	s.Freeze()
	defer s.Thaw()
	frozen = time.Now()
	meanwhile()
	<-time.After(1300 * time.Millisecond)
	return frozen, time.Now()
}

// requirePause holds that a cue's steps blame a service's process for the time that its message waited for it.
// It returns the replica that stood still.
func requirePause(t *testing.T, timing latency.Timing, service string, waited time.Duration) (replica string) {
	t.Helper()
	// A process dates its pause from the heartbeat that it missed, and those are 100 ms apart.
	const unnoticed = 110 * time.Millisecond
	var paused time.Duration
	for _, step := range timing.Steps {
		if step.Name == "the "+service+" process stood still" {
			paused += time.Duration(step.Length)
			replica = step.Replica
		}
	}
	require.GreaterOrEqual(t, paused, waited-unnoticed, "%+v", timing.Steps)
	require.Contains(t, timing.Steps, timing.Cause)
	return replica
}

// requireStalledStageNamed stalls fsdetect in the middle of sentences until it has held up a pose that made a cue.
// That is told from when the tracker finished, and not from what the cue's timing blames.
func requireStalledStageNamed(t *testing.T, stages map[string]*fleettest.Service, events fleettest.Objects) {
	t.Helper()
	captioner := stages["captioner"]
	testkit.Eventually(t, "a cue that waited for the stalled stage", func() bool {
		events.FromNow().Await(t, "a partial", func(o fleettest.Object) bool { return o.Type == "cue" && !o.Final && o.Text != "" })
		frozen, thawed := stall(stages["fsdetect"], func() {})
		events.Since(thawed).Await(t, "the next cue", fleettest.OfType("cue"))
		for _, cue := range cueTimings(t, captioner, "news", "?from="+frozen.Add(-time.Second).UTC().Format(time.RFC3339)) {
			timing := cueTiming(t, captioner, cue.TraceID)
			first := slices.IndexFunc(timing.Steps, func(step telemetry.Step) bool { return step.Service == "fsdetect" })
			if first < 0 {
				continue
			}
			sent := timing.Time.Add(time.Duration(timing.Steps[first].Start))
			if waited := thawed.Sub(sent); sent.After(frozen) && waited > 300*time.Millisecond {
				require.Equal(t, requireStatus(t, captioner)["fsdetect"], requirePause(t, timing, "fsdetect", waited))
				require.Empty(t, timing.Clocks, "the processes share a clock")
				return true
			}
		}
		return false
	})
}

// statusOf returns what signwire status prints. It fails while a busy machine has the tracker overloaded.
func statusOf(t *testing.T, captioner *fleettest.Service, flags ...string) []byte {
	t.Helper()
	output, err := fleettest.Signwire(t, append([]string{"status", captioner.URL}, flags...)...).Output()
	if failure, failed := errors.AsType[*exec.ExitError](err); failed {
		require.Equal(t, "signwire: tracker of news is overloaded\n", string(failure.Stderr))
	} else {
		require.NoError(t, err)
	}
	return output
}

// requireStatus runs signwire status against six processes, and returns the owner of each stage.
func requireStatus(t *testing.T, captioner *fleettest.Service) map[string]string {
	t.Helper()
	var fleet fleetstatus.Fleet
	testkit.Eventually(t, "every stage's figures", func() bool {
		output := statusOf(t, captioner, "--json")
		fleet = fleetstatus.Fleet{}
		require.NoError(t, json.Unmarshal(output, &fleet))
		news := fleet.Channels[0]
		return news.Frames > 0 && news.Poses > 0 && !slices.ContainsFunc(news.Stages, func(s fleetstatus.Stage) bool { return len(s.Parts) == 0 })
	})
	news, owners := fleet.Channels[0], map[string]string{}
	require.EqualValues(t, 1, news.Viewers)
	require.Positive(t, news.Latency["video"].P50)
	require.Greater(t, news.Latency["cue"].P99, news.Latency["video"].P50)
	require.Len(t, fleet.Replicas, 6)
	for _, replica := range fleet.Replicas {
		owners[replica.Stages[0]] = replica.Name
	}
	tables := statusOf(t, captioner)
	for stage, owner := range owners {
		require.Regexp(t, `(?m)^news +`+stage+` +`+owner+` `, string(tables))
	}
	t.Log("\n" + string(tables))
	return owners
}
