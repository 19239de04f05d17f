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
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	"signwire/internal/bus"
	"signwire/internal/whep"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
)

func newSite(t *testing.T) (*Channel, func(path string) *httptest.ResponseRecorder) {
	t.Helper()
	metrics := telemetry.NewMetrics()
	connection, err := bus.Embed(metrics, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	record, err := connection.Channel("news")
	require.NoError(t, err)
	media, err := whep.Listen(whep.Config{Listen: netip.MustParseAddrPort("127.0.0.1:0")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, media.Close()) })

	channel := NewChannel(record, media, metrics)
	handler := Site{Channels: []*Channel{channel}, Health: NewHealth(connection.Err), Metrics: metrics.Handler()}.Handler()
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

func TestVTTHoldsTheFinalCuesOfAPeriod(t *testing.T) {
	channel, get := newSite(t)
	zero, record := time.Now().UTC().Truncate(time.Second).Add(-3*time.Hour), channel.bus.Publisher(bus.Cue)
	for _, cue := range []*pb.Cue{
		cueAt("a", "Old", time.Hour, true),
		cueAt("b", "Per", 150*time.Minute, false),
		cueAt("b", "Perth <&> -->", 150*time.Minute, true),
		cueAt("b", "Perth <&> -->", 150*time.Minute, true),
		cueAt("c", "Withdrawn", 160*time.Minute, false),
		cueAt("c", "", 160*time.Minute, true),
	} {
		cue.Header.CaptureTime = timestamppb.New(zero.Add(cue.End.AsDuration()))
		require.NoError(t, record.Store(t.Context(), cue, func(error) {}))
	}
	head := "WEBVTT\n\nNOTE Automatic captions. 00:00:00.000 is " + zero.Format("2006-01-02T15:04:05") + ".000Z\n\n"
	old, recent := "a\n01:00:00.000 --> 01:00:01.000\nOld\n\n", "b\n02:30:00.000 --> 02:30:01.000\nPerth &lt;&amp;&gt; --&gt;\n\n"
	between := zero.Add(90 * time.Minute)
	for query, want := range map[string]string{
		"":                                    head + recent,
		"?from=" + zero.Format(time.RFC3339):  head + old + recent,
		"?to=" + between.Format(time.RFC3339): head + old,
		"?to=" + between.In(time.FixedZone("", 10*3600)).Format(time.RFC3339): head + old,
		"?from=" + between.Format("2006-01-02T15:04:05"):                      head + recent,
		"?from=9999-01-01T00:00:00Z":                                          "WEBVTT\n\n",
		"?from=0001-01-01T00:00:00Z":                                          head + old + recent,
		"?from=2026-03-02T00:00:00Z&to=2026-03-01T00:00:00Z":                  "from is later than to\n",
		"?to=noon": "to must be a time in UTC such as 2026-03-01T08:30:00Z\n",
	} {
		require.Equal(t, want, get("/channels/news/captions.vtt"+query).Body.String(), query)
	}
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

func TestWithheldSpellingIsNotAired(t *testing.T) {
	channel, _ := newSite(t)
	events := channel.listen(t.Context(), eventsTopic)
	channel.Word(&pb.Word{Spelling: &pb.Spelling{Letters: "RUDE"}})
	require.Empty(t, events)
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
