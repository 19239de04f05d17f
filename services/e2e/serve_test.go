package e2e

import (
	"net/http"
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus/bustest"
	"signwire/internal/feedtest"
)

func TestServeRunsEachStageAsAProcess(t *testing.T) {
	video, nats, rtsp, traces := testBulletin(t), bustest.Start(t), feedtest.Start(t), startCollector(t)
	rtsp.Publish(t, "private", video.looped()...)
	source := "rtsp://" + url.UserPassword(feedtest.User, feedtest.Password).String() + "@" + rtsp.Address + "/private"

	stages := map[string]*service{}
	serve := func(name string) {
		command := signwire(t, "serve", name, "--nats", nats.URL, "--channel", "news", "--source", source)
		command.Env = append(command.Env, traces.env...)
		stages[name] = start(t, command)
	}
	// Ingest comes first, so that the others join in mid-stream.
	for _, name := range []string{"ingest", "captioner", "translator", "fsdetect", "tracker"} {
		serve(name)
	}
	events := stages["captioner"].events(t, "news")
	_, captions := stages["captioner"].watch(t, "news")
	first := captions.await(t, "a word", video.spelled)
	require.False(t, captions()[0].TestSignal)
	stages["captioner"].await(t, "channels/news/captions.vtt", first.Text)
	requireNoPassword(t, stages["ingest"])

	notice := func(want string) func(object) bool { return func(o object) bool { return o.Notice == want } }
	since := captions.fromNow()
	stages["fsdetect"].stop(t)
	since.await(t, "word that the captions are down", notice("captions-down"))
	serve("fsdetect")

	stages["ingest"].stop(t)
	since.await(t, "word that the feed is down", notice("feed-down"))
	since = events.fromNow()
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
	since.await(t, "a word after NATS is back", func(o object) bool { return video.spelled(o) && o.Start > resumed.Start })

	for _, stage := range stages {
		stage.stop(t)
	}
	traces.requireTraces(t, only(events(), ofType("cue")))
}

func requireNoPassword(t *testing.T, ingest *service) {
	t.Helper()
	commandLine, err := os.ReadFile("/proc/" + ingest.pid() + "/cmdline")
	require.NoError(t, err)
	require.Contains(t, string(commandLine), "rtsp://***")
	_, metrics := ingest.get(t, "metrics")
	_, ready := ingest.get(t, "readyz")
	require.NotContains(t, string(commandLine)+metrics+ready+ingest.output.String(), "w0rd")
}
