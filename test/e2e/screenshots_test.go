//go:build screenshots

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/telemetry"
	"signwire/services/telemetry/latency"
	"signwire/test/bustest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

// TestPicturesForTheManual gives docs/player.png and docs/console.png.
func TestPicturesForTheManual(t *testing.T) {
	// Drawing a large window takes the tracker's CPU, so the window stays small until each picture.
	feed := filepath.Join(t.TempDir(), "bulletin.mp4")
	_, err := twoStories().Render(t.Context(), feed)
	require.NoError(t, err)
	file := testkit.WriteFile(t, t.TempDir(), "channels.yaml", fmt.Sprintf("channels: [{name: test, title: Test bulletin, source: %q, delay: 12s}]", feed))
	run := start(t, "run", "--config", file)
	page := openTab(t, run.URL)
	take := func(name, when string) {
		page.await("the moment for "+name, when)
		page.resize(desktop)
		page.awaitFrames()
		page.screenshot(name)
		page.resize(phone)
	}
	take("player", `/ .+ .+\.$/s.test(captions.innerText)`)
	page.visit(run.URL + "console#token=" + operatorToken)
	take("console", `document.getElementById("read-words").children.length > 2 && letters.innerText.length > 1 && !!document.querySelector("[data-fate=reading]")`)
	run.Stop(t)
}

// TestPictureOfAWaterfall gives docs/waterfall.png. The viewer and the console are on the captioner that makes no cues.
func TestPictureOfAWaterfall(t *testing.T) {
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
		stall(stages["fsdetect"], func() {})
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
