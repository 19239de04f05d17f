package e2e

import (
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/feedtest"
)

// The folders of the assets that hold two of the models.
const (
	visionModel   = "vision"
	languageModel = "language"
)

func TestServeRunsEachStageAsAProcess(t *testing.T) {
	video, nats, rtsp, traces := testBulletin(t), bustest.Start(t), feedtest.Start(t), startCollector(t)
	rtsp.Publish(t, "private", video.looped()...)
	source := "rtsp://" + url.UserPassword(feedtest.User, feedtest.Password).String() + "@" + rtsp.Address + "/private"

	stages := map[string]*service{}
	serve := func(name string) {
		command := signwire(t, "serve", name, "--nats", nats.URL, "--channel", "news", "--source", source)
		command.Env = append(command.Env, traces.env...)
		// Describing pictures would take the CPU that six processes need.
		stages[name] = start(t, without(t, command, visionModel))
	}
	// Ingest comes first, so that the others join in mid-stream.
	for _, name := range []string{"ingest", "captioner", "translator", "scene", "fsdetect", "tracker"} {
		serve(name)
	}
	events := stages["captioner"].events(t, "news")
	_, captions := stages["captioner"].watch(t, "news")
	first := captions.await(t, "a sentence with the name as its strap writes it", func(o object) bool {
		return video.captioned(o) && strings.Contains(o.Text, strapName)
	})
	events.await(t, "the second story's words in place of the first's", func(o object) bool {
		return slices.Contains(o.Words, "harvest") && slices.Contains(o.Words, "cowan") && !slices.Contains(o.Words, "floods")
	})
	require.Empty(t, only(captions(), func(o object) bool { return o.TestSignal }))
	stages["captioner"].await(t, "channels/news/captions.vtt", first.Text)
	traces.requireWholeTrace(t, first)
	traces.requireSceneLink(t, first, strapName)
	requireStalledStageNamed(t, stages, events)
	requireNoPassword(t, stages["ingest"])

	stages["fsdetect"].stop(t)
	stages["scene"].stop(t)
	delete(stages, "scene")
	captions.awaitStatus(t, "word of what the captions lack", func(o object) bool {
		return slices.Contains(o.Degraded, "fingerspelling") && slices.Contains(o.Degraded, "text") && o.Notice != "captions-down"
	})
	serve("fsdetect")
	stages["translator"].stop(t)
	captions.awaitStatus(t, "word that the captions are down", func(o object) bool { return o.Notice == "captions-down" })
	serve("translator")

	stages["ingest"].stop(t)
	captions.awaitStatus(t, "word that the feed is down", func(o object) bool { return o.Notice == "feed-down" })
	since := events.fromNow()
	serve("ingest")
	resumed := since.await(t, "the signer again", ofType("signer"))
	require.Greater(t, resumed.Start, first.End, "media time runs on under a new ingest")

	nats.Stop()
	for _, stage := range stages {
		status, _ := stage.await(t, "readyz", "not connected to NATS")
		require.Equal(t, http.StatusServiceUnavailable, status)
	}
	since = captions.fromNow()
	nats.Restart()
	since.await(t, "a sentence after NATS is back", func(o object) bool { return video.captioned(o) && o.Start > resumed.Start })

	traces.requireTraces(t, only(events(), ofType("cue")))
	for _, stage := range stages {
		stage.stop(t)
	}
}

func requireNoPassword(t *testing.T, ingest *service) {
	t.Helper()
	commandLine, err := os.ReadFile("/proc/" + ingest.pid() + "/cmdline")
	require.NoError(t, err)
	require.Contains(t, string(commandLine), "rtsp://***")
	require.NotContains(t, string(commandLine), "/private")
	_, metrics := ingest.get(t, "metrics")
	_, ready := ingest.get(t, "readyz")
	require.NotContains(t, string(commandLine)+metrics+ready+ingest.output.String(), "w0rd")
}
