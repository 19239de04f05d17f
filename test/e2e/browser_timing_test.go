package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
	"signwire/services/telemetry/latency"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

func TestTheConsoleNamesWhereACuesTimeWent(t *testing.T) {
	t.Parallel()
	s := openStudio(t, leastDelay)
	const pause = 2 * testkit.Patience
	began := time.Now().Add(-2 * pause).UTC().Format(time.RFC3339)
	translator := telemetry.NewMetrics().Stamper("news", pipeline.Translator)
	say := func(id string, header *pb.Header, length time.Duration) {
		start := header.GetMediaTime()
		header.MediaTime = durationpb.New(start.AsDuration() + length)
		require.NoError(t, s.sentences.Store(t.Context(), &pb.Sentence{
			Header: header, Id: id, Start: start, End: header.GetMediaTime(), Final: true,
			Words: []*pb.Word{{Text: "<b>Rain</b>", Confidence: 0.9}, {Text: id, Confidence: 0.9, Spelling: &pb.Spelling{Letters: "LATE"}}},
		}, func(error) {}))
	}
	// timingOf waits only until a sentence's cue has gone some way. What its timing then says has one chance to be right.
	timingOf := func(id, until string) latency.Timing {
		var found latency.Summary
		testkit.Eventually(t, id+" to reach the "+until, func() bool {
			for _, cue := range cueTimings(t, s.Service, "news", "?only=slow&from="+began) {
				if fleettest.Holds(cue.Text, id) && cue.Until == until {
					found = cue
				}
			}
			return found.TraceID != ""
		})
		return cueTiming(t, s.Service, found.TraceID)
	}

	// A real stall must be among a cue's steps. It need not be the longest, since a busy machine can lose more elsewhere.
	s.Await(t, "readyz", `"captioner":{"state":"working"`)
	var handedOver time.Time
	_, thawed := stall(s.Service, func() {
		say("stalled", translator.Follow(s.header(), time.Now(), time.Now()), time.Second)
		handedOver = time.Now()
	})
	requirePause(t, timingOf("stalled", pipeline.Outlet), "captioner", thawed.Sub(handedOver))
	testkit.Eventually(t, "word of it in the log", func() bool { return strings.Contains(s.Output(), `msg="a cue was late"`) })

	// A player reports only the cues that are sent after its data channel has opened, which a notice shows.
	s.translatorDown.Store(true)
	page := openTab(t, s.URL)
	page.awaitFrames()
	page.awaitText("notice", "Captions are down")
	s.translatorDown.Store(false)

	// The test is the translator, and says that it stood still for longer than any real step can take.
	// The sentence had waited for half as long before that.
	resumed := time.Now()
	header := translator.Follow(s.header(), resumed.Add(-pause*3/2), resumed)
	header.Stamps[0].Paused, header.Stamps[0].Resumed = timestamppb.New(resumed.Add(-pause)), timestamppb.New(resumed)
	say("late", header, time.Minute)
	late := timingOf("late", telemetry.StageScreen)
	require.Equal(t, "the translator process stood still", late.Cause.Name)
	require.InDelta(t, pause, time.Duration(late.Cause.Length), float64(time.Millisecond))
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
	page.awaitText("verdict", "the translator process stood still")
	require.Regexp(t, `^Late: [\d.]+ s from its last frame to a viewer’s screen\.`, evaluate[string](page, `verdict.textContent`))
	require.Equal(t, "translator", evaluate[string](page, `document.querySelector("tr.longest").dataset.stage`))
	require.InDelta(t, float64(late.Cause.Length)/float64(late.Latency), evaluate[float64](page, `(bar =>
		bar.offsetWidth / bar.parentNode.offsetWidth)(document.querySelector("[data-stage=translator] [data-kind=paused]"))`), 0.06)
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
