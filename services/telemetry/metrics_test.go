package telemetry

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
)

const someTrace = "0af7651916cd43dd8448eb211c80319c"

func scrapeAs(t *testing.T, m *Metrics, accept string) string {
	t.Helper()
	request, response := httptest.NewRequest(http.MethodGet, "/metrics", nil), httptest.NewRecorder()
	request.Header.Set("Accept", accept)
	m.Handler().ServeHTTP(response, request)
	require.Equal(t, http.StatusOK, response.Code, response.Body)
	return response.Body.String()
}

func requireSeries(t *testing.T, m *Metrics, lines ...string) {
	t.Helper()
	require.Subset(t, strings.Split(scrapeAs(t, m, "text/plain"), "\n"), lines)
}

// busyMetrics have a series of every metric.
func busyMetrics(ctx context.Context) *Metrics {
	m, now := NewMetrics(), time.Now()
	m.Published("news", "video")
	m.Dropped("news", "video", "unsent")
	m.Sentence("news", "whole")
	m.Command("news", pb.Command_COMMAND_HOLD, true)
	m.Viewers("news", 1)
	m.VideoSent("news", time.Millisecond)
	m.Stamper("news", "tracker").Observe(now, now, now)
	m.Status("news", &pb.Status{Stage: "ingest", State: pb.State_STATE_WORKING})
	m.Status("news", &pb.Status{Stage: "scene", State: pb.State_STATE_DEGRADED, Lost: []pb.Ability{pb.Ability_ABILITY_TEXT}})
	m.Pose("news", &pb.Pose{Signer: &pb.Person{}, Active: true})
	m.Word("news", &pb.Word{Sign: &pb.Sign{}, Confidence: 0.25})
	m.Notice("news", "held")
	m.Outputs("news", []*pb.OutputStatus{{State: "sending"}, {State: "down"}})
	m.OutputSent("news", 1, 1316)
	m.OutputFailed("news", 2)
	m.ClockSkew(-time.Second)
	m.CueLatency("news", true, time.Second, someTrace)
	m.CueShown("news", true, time.Second, someTrace)
	m.CueStep("tracker", "wait", time.Second, someTrace)
	m.CueConfidence(&pb.Cue{Header: &pb.Header{Channel: "news", Traceparent: "00-" + someTrace + "-b7ad6b7169203331-01"}, Final: true, Text: "Perth", Confidence: 0.75})
	m.Queue(ctx, "news", "pose", 256, func() int { return 3 })
	m.Capacity("tracker", 4)
	m.Lease("news", "tracker", true)
	m.Unowned("news", "scene", true)
	m.Connection(func() error { return errors.New("away") })
	return m
}

func TestTheManualHasEachMetricWithItsLabelsAndExemplars(t *testing.T) {
	manual, err := os.ReadFile("../../docs/metrics.md")
	require.NoError(t, err)
	var documented, exported []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(signwire_\\w+)` \\|([^|]*)\\|(.*)").FindAllStringSubmatch(string(manual), -1) {
		labels := slices.Sorted(slices.Values(regexp.MustCompile(`\w+`).FindAllString(row[2], -1)))
		documented = append(documented, fmt.Sprint(row[1], labels, strings.Contains(row[3], "with exemplars")))
	}

	// The two of the queues, the leases' usage, the connection and the build.
	const readAtEachScrape = 5
	m := busyMetrics(t.Context())
	families, err := m.registry.Gather()
	require.NoError(t, err)
	open := scrapeAs(t, m, "application/openmetrics-text")
	for _, family := range families {
		if name := family.GetName(); strings.HasPrefix(name, "signwire_") {
			var labels []string
			for _, label := range family.GetMetric()[0].GetLabel() {
				labels = append(labels, label.GetName())
			}
			exported = append(exported, fmt.Sprint(name, labels, regexp.MustCompile(name+`_bucket.* # \{trace_id="`+someTrace).MatchString(open)))
		}
	}
	require.Len(t, exported, len(m.vectors)+readAtEachScrape, "busyMetrics leaves one out")
	require.ElementsMatch(t, documented, exported)
}

func TestGaugesSayHowThingsStand(t *testing.T) {
	m := busyMetrics(t.Context())
	m.Queue(t.Context(), "news", "pose", 256, func() int { return 200 })
	m.Lease("sport", "tracker", true)
	m.Lease("sport", "scene", true)
	m.Pose("sport", &pb.Pose{Active: true})
	m.Status("sport", &pb.Status{Stage: "ingest", State: pb.State_STATE_DOWN})
	requireSeries(t, m,
		`signwire_feed_up{channel="news"} 1`, `signwire_feed_up{channel="sport"} 0`,
		`signwire_signer_present{channel="news"} 1`, `signwire_signer_present{channel="sport"} 0`,
		`signwire_poses_total{channel="news",signer="signing"} 1`, `signwire_poses_total{channel="sport",signer="absent"} 1`,
		`signwire_notice{channel="news",notice="held"} 1`, `signwire_notice{channel="news",notice="live"} 0`,
		`signwire_stage_up{channel="news",stage="scene"} 1`, `signwire_stage_state{channel="news",stage="scene",state="degraded"} 1`,
		`signwire_ability_lost{ability="text",channel="news",stage="scene"} 1`, `signwire_word_confidence_sum{channel="news",kind="sign"} 0.25`,
		`signwire_queue_depth{channel="news",queue="pose"} 200`, `signwire_lease_usage_ratio{stage="tracker"} 0.5`,
		`signwire_output_up{channel="news",output="1"} 1`, `signwire_output_up{channel="news",output="2"} 0`,
		`signwire_nats_connected 0`, `signwire_clock_skew_seconds 1`)

	m.Status("news", &pb.Status{Stage: "scene", State: pb.State_STATE_WORKING})
	require.NotContains(t, scrapeAs(t, m, "text/plain"), "signwire_ability_lost")
}

func TestAStageThatMovesAndAChannelThatGoesLeaveNoSeries(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := busyMetrics(ctx)
	cancel()
	m.Lease("news", "tracker", false)
	for _, stage := range []string{"ingest", "tracker", "scene"} {
		m.Stopped("news", stage)
	}
	require.NotRegexp(t, "signwire_(feed_up|signer_present|stage_up|stage_state|ability_lost|queue_|lease_held)", scrapeAs(t, m, "text/plain"))
	requireSeries(t, m, `signwire_lease_usage_ratio{stage="tracker"} 0`)

	m.Forget("news")
	require.NotContains(t, scrapeAs(t, m, "text/plain"), `"news"`)
}

func TestWhatComesFromMessagesCannotSpoilOrSwellTheMetrics(t *testing.T) {
	m := NewMetrics()
	m.CueStep("\xff", "wait", time.Second, someTrace)
	for i := range 1000 {
		m.CueStep(fmt.Sprint("stage", i), "wait", time.Second, strings.Repeat("f", i))
		m.Command("news", pb.Command(100+i), false)
	}
	m.CueLatency("news", false, -time.Second, strings.Repeat("0", 32))
	m.Word("news", &pb.Word{Confidence: float32(math.NaN())})
	m.CueConfidence(&pb.Cue{Header: &pb.Header{Channel: "news"}, Final: true, Text: "typed", Edited: true, Confidence: 1})

	text := scrapeAs(t, m, "application/openmetrics-text")
	require.LessOrEqual(t, strings.Count(text, "signwire_cue_step_seconds_count"), maxSteps)
	require.NotRegexp(t, `signwire_cue_latency.* # `, text)
	requireSeries(t, m, `signwire_commands_total{channel="news",command="",outcome="refused"} 1000`,
		`signwire_cue_latency_seconds_sum{channel="news"} 0`, `signwire_final_latency_seconds_count{channel="news"} 0`,
		`signwire_word_confidence_sum{channel="news",kind="spelling"} 0`, `signwire_cue_confidence_count{channel="news"} 0`)
}
