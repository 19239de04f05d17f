package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/feedtest"
	"signwire/test/fleettest"
)

func TestServeRunsEachStageAsAProcess(t *testing.T) {
	video, nats, rtsp, traces := testBulletin(t), bustest.Start(t), feedtest.Start(t), startCollector(t)
	rtsp.Publish(t, "private", video.Looped()...)
	source := "rtsp://" + url.UserPassword(feedtest.User, feedtest.Password).String() + "@" + rtsp.Address + "/private"

	stages := map[string]*fleettest.Service{}
	serve := func(name string) {
		command := fleettest.Signwire(t, "serve", name, "--nats", nats.URL, "--channel", "news", "--source", source)
		command.Env = append(command.Env, traces.env...)
		// Describing pictures would take the CPU that six processes need.
		stages[name] = fleettest.Start(t, without(t, command, visionModel))
	}
	// Ingest comes first, so that the others join in mid-stream.
	for _, name := range []string{"ingest", "captioner", "translator", "scene", "fsdetect", "tracker"} {
		serve(name)
	}
	events := stages["captioner"].Events(t, "news")
	viewer := stages["captioner"].Watch(t, "news")
	captions := viewer.Captions
	first := captions.Await(t, "a sentence with the name as its strap writes it", func(o fleettest.Object) bool {
		return video.Captioned(o) && strings.Contains(o.Text, strapName)
	})
	events.Await(t, "the second story's words in place of the first's", func(o fleettest.Object) bool {
		return slices.Contains(o.Words, "harvest") && slices.Contains(o.Words, "cowan") && !slices.Contains(o.Words, "floods")
	})
	require.Empty(t, captions.Only(func(o fleettest.Object) bool { return o.TestSignal }))
	stages["captioner"].Await(t, "channels/news/captions.vtt", first.Text)
	traces.requireWholeTrace(t, first)
	traces.requireSceneLink(t, first, strapName)
	requireStalledStageNamed(t, stages, events)
	requireNoPassword(t, stages["ingest"])

	stages["fsdetect"].Stop(t)
	stages["scene"].Stop(t)
	delete(stages, "scene")
	captions.AwaitStatus(t, "word of what the captions lack", func(o fleettest.Object) bool {
		return slices.Contains(o.Degraded, "fingerspelling") && slices.Contains(o.Degraded, "text") && o.Notice != "captions-down"
	})
	serve("fsdetect")
	stages["translator"].Stop(t)
	captions.AwaitStatus(t, "word that the captions are down", func(o fleettest.Object) bool { return o.Notice == "captions-down" })
	serve("translator")

	stages["ingest"].Stop(t)
	captions.AwaitStatus(t, "word that the feed is down", func(o fleettest.Object) bool { return o.Notice == "feed-down" })
	since := events.FromNow()
	serve("ingest")
	resumed := since.Await(t, "the signer again", fleettest.OfType("signer"))
	require.Greater(t, resumed.Start, first.End, "media time runs on under a new ingest")

	nats.Stop()
	for _, stage := range stages {
		status, _ := stage.Await(t, "readyz", "not connected to NATS")
		require.Equal(t, http.StatusServiceUnavailable, status)
	}
	since = captions.FromNow()
	nats.Restart()
	since.Await(t, "a sentence after NATS is back", func(o fleettest.Object) bool { return video.Captioned(o) && o.Start > resumed.Start })

	traces.requireTraces(t, events.Only(fleettest.OfType("cue")))
	for _, stage := range stages {
		stage.Stop(t)
	}
}

func requireNoPassword(t *testing.T, ingest *fleettest.Service) {
	t.Helper()
	commandLine, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", ingest.Pid()))
	require.NoError(t, err)
	require.Contains(t, string(commandLine), "rtsp://***")
	require.NotContains(t, string(commandLine), "/private")
	_, metrics := ingest.Get(t, "metrics")
	_, ready := ingest.Get(t, "readyz")
	require.NotContains(t, string(commandLine)+metrics+ready+ingest.Output(), "w0rd")
}
