package web

import (
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/captioner"
	"signwire/captioner/whep"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/health"
	"signwire/services/settings"
	"signwire/services/telemetry"
)

func newSite(t *testing.T) (*Channel, func(path string) *httptest.ResponseRecorder) {
	t.Helper()
	metrics := telemetry.NewMetrics()
	connection, err := bus.Embed(bus.Store{}, metrics, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	record, err := connection.Channel("news")
	require.NoError(t, err)
	media, err := whep.Listen(whep.Config{Listen: netip.MustParseAddrPort("127.0.0.1:0")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, media.Close()) })

	channel := NewChannel(record, media, metrics)
	site := &Site{Health: health.New(connection.Err), Metrics: metrics.Handler(), Media: media}
	t.Cleanup(site.Add(channel, func() settings.Channel { return settings.Channel{Name: "news"} }))
	handler := site.Handler()
	return channel, func(path string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
		return response
	}
}

func cueAt(id, text string, start time.Duration, final bool) *pb.Cue {
	end := durationpb.New(start + time.Second)
	return &pb.Cue{Header: &pb.Header{MediaTime: end}, Id: id, Text: text, Start: durationpb.New(start), End: end, Clear: end, Final: final}
}

func TestNewcomerGetsTheStatusAndWhatIsOnScreen(t *testing.T) {
	channel, _ := newSite(t)
	channel.Cue(cueAt("a", "Cleared", 0, true))
	channel.Cue(cueAt("b", "Per", 2*time.Second, false))
	channel.Cue(cueAt("b", "Perth", 2*time.Second, true))
	channel.Video(&pb.Video{Header: &pb.Header{MediaTime: durationpb.New(2 * time.Second)}})
	messages := channel.listen(t.Context(), captionsTopic)
	require.Len(t, messages, 2)
	require.Contains(t, string(<-messages), `"type":"status"`)
	require.Contains(t, string(<-messages), `"text":"Perth"`)
}

func TestViewersGetNoOtherReadingsOfASpelling(t *testing.T) {
	channel, _ := newSite(t)
	events := channel.listen(t.Context(), eventsTopic)
	channel.Word(&pb.Word{Text: "Bob", Spelling: &pb.Spelling{Letters: "BOB", Alternatives: []*pb.Alternative{{Letters: "RUDE"}}}})
	event := string(<-events)
	require.Contains(t, event, `"letters":"BOB"`)
	require.NotContains(t, event, "RUDE")
}

func TestEventsCarrySignsAndChangesOfScene(t *testing.T) {
	channel, _ := newSite(t)
	scene := &pb.Scene{Header: &pb.Header{MediaTime: durationpb.New(time.Second)}, Words: []string{"flood", "perth"}, Confidence: 0.75}
	channel.Scene(scene)
	events := channel.listen(t.Context(), eventsTopic)
	channel.Scene(scene)
	channel.Word(&pb.Word{Text: "rain", Sign: &pb.Sign{
		End: durationpb.New(time.Second), Gloss: "rain", Confidence: 0.25, Language: "auslan", Candidates: []*pb.SignCandidate{{Gloss: "rain"}, {Gloss: "snow"}},
	}})
	channel.Scene(&pb.Scene{})
	require.Len(t, events, 3)
	require.JSONEq(t, `{"type":"scene","start":1,"end":1,"confidence":0.75,"channel":"news","words":["flood","perth"]}`, string(<-events))
	require.JSONEq(t, `{"type":"sign","start":0,"end":1,"confidence":0.25,"channel":"news","gloss":"rain","candidates":["rain","snow"],"language":"auslan"}`, string(<-events))
	require.Contains(t, string(<-events), `"words":[]`)
}

func TestViewersAreToldWhatIsDegraded(t *testing.T) {
	channel, _ := newSite(t)
	channel.Notice(captioner.Live, nil, false)
	messages := channel.listen(t.Context(), captionsTopic)
	for range 2 {
		channel.Notice(captioner.Live, []pb.Ability{pb.Ability_ABILITY_SENTENCES}, false)
	}
	require.Len(t, messages, 2)
	require.NotContains(t, string(<-messages), "degraded")
	require.Contains(t, string(<-messages), `"degraded":["sentences"]`)
}

func TestSlowListenerLosesMessagesAndIsCounted(t *testing.T) {
	channel, get := newSite(t)
	messages := channel.listen(t.Context(), trackingTopic)
	for range listenerQueue + 3 {
		channel.Pose(&pb.Pose{Body: []float32{0.12345, float32(math.NaN()), 0, 1, 7}})
	}
	require.JSONEq(t, `{"type":"pose","rtp":0,"body":[[0.123,0,1]]}`, string(<-messages))
	require.Contains(t, get("/metrics").Body.String(), `signwire_drops_total{channel="news",kind="tracking",reason="slow_viewer"} 3`)
}
