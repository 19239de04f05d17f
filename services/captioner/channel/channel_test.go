package channel

import (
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
	"signwire/captioner/whep"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
	"signwire/test/stagetest"
)

func newChannel(t *testing.T) (*Channel, *telemetry.Metrics) {
	t.Helper()
	w := stagetest.Wire(t)
	media, err := whep.Listen(whep.Config{Listen: netip.MustParseAddrPort("127.0.0.1:0")})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, media.Close()) })
	return New(w.Bus, media, w.Metrics), w.Metrics
}

func (c *Channel) air(items ...captioner.Item) {
	for _, item := range items {
		c.OnAir.Air(item, time.Now())
	}
}

func cueAt(id, text string, start time.Duration, final bool) *pb.Cue {
	end := durationpb.New(start + time.Second)
	return &pb.Cue{Header: &pb.Header{MediaTime: end}, Id: id, Text: text, Start: durationpb.New(start), End: end, Clear: end, Final: final}
}

// recorder is the least that an output can be.
type recorder struct {
	items  []captioner.Item
	closed bool
}

func (r *recorder) Air(item captioner.Item) { r.items = append(r.items, item) }
func (r *recorder) Close()                  { r.closed = true }

func TestAnAttachedOutputGetsWhatAirsAndNothingOfThePreview(t *testing.T) {
	c, _ := newChannel(t)
	output := attach(c.OnAir, &recorder{})
	aired := []captioner.Item{{Video: &pb.Video{}}, {Audio: &pb.Audio{}}, {Cue: cueAt("a", "Perth", 0, true)}}
	c.air(aired...)
	c.Preview.Air(captioner.Item{Cue: cueAt("b", "Held", 0, true)}, time.Now())
	c.Close()
	require.Equal(t, &recorder{items: aired, closed: true}, output)
}

func TestNewcomerGetsTheStatusAndWhatIsOnScreen(t *testing.T) {
	c, _ := newChannel(t)
	c.air(
		captioner.Item{Cue: cueAt("a", "Cleared", 0, true)},
		captioner.Item{Cue: cueAt("b", "Per", 2*time.Second, false)},
		captioner.Item{Cue: cueAt("b", "Perth", 2*time.Second, true)},
	)
	c.OnAir.MoveTo(2 * time.Second)
	messages := c.Viewers.Messages(t.Context(), "captions")
	require.Len(t, messages, 2)
	require.Contains(t, string(<-messages), `"type":"status"`)
	require.Contains(t, string(<-messages), `"text":"Perth"`)
}

func TestEventsCarrySignsAndChangesOfScene(t *testing.T) {
	c, _ := newChannel(t)
	scene := captioner.Item{Scene: &pb.Scene{Header: &pb.Header{MediaTime: durationpb.New(time.Second)}, Words: []string{"flood", "perth"}, Confidence: 0.75}}
	c.air(scene)
	events, _ := c.Events.Listen(t.Context(), 0)
	sign := &pb.Sign{End: durationpb.New(time.Second), Gloss: "rain", Confidence: 0.75, Language: "auslan", Candidates: []*pb.SignCandidate{{Gloss: "rain"}}}
	c.air(scene, captioner.Item{Word: &pb.Word{Text: "rain", Sign: sign}}, captioner.Item{Scene: &pb.Scene{}})
	require.Len(t, events, 3)
	require.JSONEq(t, `{"type":"scene","start":1,"end":1,"confidence":0.75,"channel":"news","words":["flood","perth"]}`, string(<-events))
	require.JSONEq(t, `{"type":"sign","start":0,"end":1,"confidence":0.75,"channel":"news","gloss":"rain","candidates":["rain"],"language":"auslan"}`, string(<-events))
	require.Contains(t, string(<-events), `"words":[]`)
}

func TestViewersAreToldWhatIsDegraded(t *testing.T) {
	c, _ := newChannel(t)
	c.air(captioner.Item{Status: &captioner.Status{Notice: captioner.Live}})
	messages := c.Viewers.Messages(t.Context(), "captions")
	for range 2 {
		c.air(captioner.Item{Status: &captioner.Status{Notice: captioner.Live, Degraded: []string{"sentences"}}})
	}
	require.Len(t, messages, 2)
	require.NotContains(t, string(<-messages), "degraded")
	require.Contains(t, string(<-messages), `"degraded":["sentences"]`)
}

func TestSlowListenerLosesMessagesAndIsCounted(t *testing.T) {
	c, metrics := newChannel(t)
	messages := c.Viewers.Messages(t.Context(), "tracking")
	for range cap(messages) + 3 {
		c.air(captioner.Item{Pose: &pb.Pose{Body: []float32{0.12345, float32(math.NaN()), 0, 1, 7}}})
	}
	require.JSONEq(t, `{"type":"pose","rtp":0,"body":[[0.123,0,1]]}`, string(<-messages))
	response := httptest.NewRecorder()
	metrics.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	require.Contains(t, response.Body.String(), `signwire_drops_total{channel="news",kind="tracking",reason="slow_viewer"} 3`)
}

func TestARecapAirsNothingPrivate(t *testing.T) {
	c, _ := newChannel(t)
	opened := time.Now().Add(-time.Minute)
	events, _ := c.Events.Listen(t.Context(), 1)
	private, public := cueAt("a", "Private", 0, true), cueAt("b", "Public", 5*time.Second, true)
	private.Serial, private.Header.CaptureTime = 2, timestamppb.New(opened)
	public.Serial, public.Header.CaptureTime = 3, timestamppb.New(opened.Add(5*time.Second))
	c.OnAir.KeepPrivate(opened)
	c.OnAir.Recap(&pb.Recap{Cues: []*pb.Cue{private, public}, SceneOnAir: true}, 0, time.Now())
	require.Len(t, events, 1)
	require.Contains(t, string(<-events), "Public")
}
