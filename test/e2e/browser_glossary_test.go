package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

// The real recogniser reads a figure that spells GWS again and again, so each airing could renew the term as context.
func TestATermThatLeavesTheGlossaryStopsAiring(t *testing.T) {
	const term, meaning = "GWS = Greater Western Sydney", "Greater Western Sydney"
	footage := drawn(t, bulletin.Plain("GWS"))
	file := testkit.WriteFile(t, t.TempDir(), "channels.yaml", fmt.Sprintf("channels: [{name: news, source: %q}]", footage.Path))
	run := start(t, "run", "--config", file, "--no-scene")
	events := run.Events(t, "news")
	page := openTab(t, run.URL+"console#token="+operatorToken)
	page.awaitText("state", "On air")

	page.press("g" + term + kb.Enter)
	page.awaitText("glossary", term)
	events.Await(t, "the term", func(o fleettest.Object) bool { return o.FinalCue() && strings.Contains(o.Text, meaning) })

	evaluate[bool](page, `document.querySelector("#glossary button").click(), true`)
	page.awaitText("answer", "Removed from the glossary")
	// The spelling that was under way may have been resolved already.
	events.FromNow().Await(t, "a sentence", fleettest.Object.FinalCue)
	next := events.FromNow().Await(t, "the next sentence", fleettest.Object.FinalCue)
	require.Contains(t, next.Text, "GWS")
	run.Stop(t)
}
