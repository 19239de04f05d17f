package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
	"signwire/services/telemetry/latency"
	"signwire/test/bustest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

func TestTheConsoleNamesWhereACuesTimeWent(t *testing.T) {
	t.Parallel()
	s := openStudio(t)
	page := openTab(t, s.URL)
	page.awaitFrames()

	// A busy machine can lose more time elsewhere than the stall takes, and then it is tried again.
	var late latency.Summary
	translator, attempts := telemetry.NewMetrics().Stamper("news", pipeline.Translator), 0
	testkit.Eventually(t, "a cue that was late for the stalled captioner", func() bool {
		attempts++
		id, now := fmt.Sprint("late", attempts), time.Duration(s.now.Load())
		stall(s.Service, 1300*time.Millisecond, func() {
			require.NoError(t, s.sentences.Store(t.Context(), &pb.Sentence{
				Header: translator.Follow(s.header(), time.Now(), time.Now()), Id: id, Start: durationpb.New(now), End: durationpb.New(now + 3*time.Second),
				Final: true, Words: []*pb.Word{{Text: "<b>Rain</b>", Confidence: 0.9}, {Text: id, Confidence: 0.9, Spelling: &pb.Spelling{Letters: "LATE"}}},
			}, func(error) {}))
		})
		for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); <-time.After(100 * time.Millisecond) {
			if cues := cueTimings(t, s.Service, "news", "?only=slow"); len(cues) > 0 && fleettest.Holds(cues[0].Text, id) && cues[0].Until == telemetry.StageScreen {
				late = cues[0]
				return late.Cause.Kind == telemetry.Paused
			}
		}
		return false
	})
	require.Contains(t, s.Output(), `msg="a cue was late"`)
	require.Positive(t, s.Metric(t, `signwire_cue_shown_seconds_count{channel="news",final="true"}`))
	for request, status := range map[string]int{
		"GET api/channels/news/cues?only=late": http.StatusBadRequest, "GET api/channels/news/cues/x?from=noon": http.StatusBadRequest,
		"GET api/channels/sport/cues": http.StatusNotFound, "GET api/channels/subscribers/cues/" + late.TraceID: http.StatusNotFound,
	} {
		s.Ask(t, operatorToken, request, status)
	}
	for _, path := range []string{"status", "channels/news/cues", "channels/news/cues/" + late.TraceID} {
		s.Ask(t, subscriberToken, "GET api/"+path, http.StatusUnauthorized)
	}

	page.visit(s.URL + "console?channel=news&cue=" + late.TraceID + "#token=" + operatorToken)
	page.awaitText("verdict", "the captioner process stood still")
	require.Regexp(t, `^Late: [\d.]+ s from its last frame to a viewer’s screen\.`, evaluate[string](page, `verdict.textContent`))
	require.Equal(t, "captioner", evaluate[string](page, `document.querySelector("tr.longest").dataset.stage`))
	require.InDelta(t, float64(late.Cause.Length)/float64(late.Latency), evaluate[float64](page, `(bar =>
		bar.offsetWidth / bar.parentNode.offsetWidth)(document.querySelector("[data-stage=captioner] [data-kind=paused]"))`), 0.06)
	page.awaitText("cue-text", "<b>Rain</b>")
	page.awaitText("waterfall", "LATE → late")
	page.awaitText("waterfall", "was not measured")
	page.audit("timing")

	page.press(kb.Tab + "nothing" + kb.Enter)
	page.awaitText("verdict", "no cue with that id")
	page.press(kb.Escape + "w")
	page.awaitText("verdict", "from its last frame")
	require.Equal(t, "cues", page.focused())
	page.awaitText("state", "On air")
}

// TestPictureOfAWaterfall gives docs/waterfall.png. The viewer and the console are on the captioner that makes no cues.
func TestPictureOfAWaterfall(t *testing.T) {
	if *screenshots == "" {
		t.Skip("skipped: pictures are taken only with -screenshots FOLDER")
	}
	video, nats := testBulletin(t), bustest.Start(t)
	serve := func(name, replica string) *fleettest.Service {
		command := fleettest.Signwire(t, "serve", name, "--nats", nats.URL, "--channel", "news", "--source", video.Path, "--replica", replica)
		return fleettest.Start(t, without(t, command, visionModel))
	}
	stages := map[string]*fleettest.Service{}
	for _, name := range []string{"ingest", "captioner", "translator", "scene", "fsdetect", "tracker"} {
		stages[name] = serve(name, name+"-0")
	}
	other := serve("captioner", "captioner-1")
	page := openTab(t, other.URL)
	page.awaitFrames()
	events := other.Events(t, "news")
	events.Await(t, "a sentence", fleettest.Object.FinalCue)

	var late latency.Summary
	testkit.Eventually(t, "a late cue on screen", func() bool {
		events.FromNow().Await(t, "a partial", func(o fleettest.Object) bool { return o.Type == "cue" && !o.Final && o.Text != "" })
		stall(stages["fsdetect"], 1400*time.Millisecond, func() {})
		events.FromNow().Await(t, "a final", fleettest.Object.FinalCue)
		cues := cueTimings(t, other, "news", "?only=slow")
		i := slices.IndexFunc(cues, func(c latency.Summary) bool {
			return c.Until == telemetry.StageScreen && c.Cause.Kind == telemetry.Paused && c.Cause.Service == "fsdetect"
		})
		if i >= 0 {
			late = cues[i]
		}
		return i >= 0
	})
	require.Contains(t, cueTimings(t, stages["captioner"], "news", "?only=slow"), late)
	page.visit(other.URL + "console?cue=" + late.TraceID + "#token=" + operatorToken)
	page.awaitText("verdict", "the fsdetect process stood still")
	page.awaitText("waterfall", "viewer of captioner-1")
	page.resize(desktop)
	page.screenshot("waterfall")
	t.Log("\n" + string(statusOf(t, other)))
}
