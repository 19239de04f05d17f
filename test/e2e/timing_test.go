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

// stall stops a process for a while, as a starved or throttled host would.
func stall(s *fleettest.Service, length time.Duration, meanwhile func()) {
	s.Freeze()
	defer s.Thaw()
	over := time.After(length)
	meanwhile()
	<-over
}

// requireStalledStageNamed stalls fsdetect in the middle of sentences, until a cue's frame is caught by it.
func requireStalledStageNamed(t *testing.T, stages map[string]*fleettest.Service, events fleettest.Objects) {
	t.Helper()
	const length = 1200 * time.Millisecond
	captioner, since := stages["captioner"], "?from="+time.Now().UTC().Format(time.RFC3339)
	var late latency.Summary
	testkit.Eventually(t, "a cue that waited for the stalled stage", func() bool {
		events.FromNow().Await(t, "a partial", func(o fleettest.Object) bool { return o.Type == "cue" && !o.Final && o.Text != "" })
		stall(stages["fsdetect"], length, func() {})
		events.FromNow().Await(t, "the next cue", fleettest.OfType("cue"))
		cues := cueTimings(t, captioner, "news", since)
		i := slices.IndexFunc(cues, func(c latency.Summary) bool {
			return c.Cause.Kind == telemetry.Paused && c.Cause.Service == "fsdetect" && time.Duration(c.Cause.Length) > length/3
		})
		if i >= 0 {
			late = cues[i]
		}
		return i >= 0
	})
	var timing latency.Timing
	require.NoError(t, json.Unmarshal([]byte(captioner.Ask(t, operatorToken, "GET api/channels/news/cues/"+late.TraceID, http.StatusOK)), &timing))
	require.Equal(t, "the fsdetect process stood still", timing.Cause.Name)
	require.Contains(t, timing.Steps, timing.Cause)
	require.Empty(t, timing.Clocks, "the processes share a clock")
	require.Equal(t, requireStatus(t, captioner)["fsdetect"], timing.Cause.Replica)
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
