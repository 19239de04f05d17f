package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/fleettest"
)

// Every command is given from the keyboard.
func TestTheOperatorsConsole(t *testing.T) {
	t.Parallel()
	s := openStudio(t, "delay: 1s")
	aired := s.Events(t, "news")
	page := openTab(t, s.URL+"console?channel=news")

	page.step("asks for the token", func(t *testing.T, page tab) {
		page.await("the form", `document.activeElement.id === "token"`)
		page.press("wrong" + kb.Enter)
		page.awaitText("token-error", "not accepted")
		page.audit("sign-in")
		page.press(operatorToken + kb.Enter)
		page.awaitText("state", "On air")
		require.NotContains(t, evaluate[string](page, `document.documentElement.outerHTML + location`), operatorToken)
	})
	page.step("shows what is read", func(_ *testing.T, page tab) {
		page.awaitFrames()
		page.await("the boxes", trackingDrawn)
		for _, read := range []*pb.Resolution{
			{Word: &pb.Word{Text: "Perth", Spelling: &pb.Spelling{
				Letters: "PERTH", Confidence: 0.8, Final: true, Alternatives: []*pb.Alternative{{Letters: "PERTH", Probability: 0.8}, {Letters: "PERCH", Probability: 0.2}},
			}}},
			{Word: &pb.Word{Text: "rain", Sign: &pb.Sign{Gloss: "rain", Confidence: 0.7, Candidates: []*pb.SignCandidate{{Gloss: "rain", Score: 0.7}, {Gloss: "snow", Score: 0.2}}}}},
			{Scene: &pb.Scene{Header: s.header(), Words: []string{"flood", "highway"}}},
		} {
			read.Header = s.header()
			s.resolutions.Publish(read)
		}
		page.awaitText("read-words", "or PERCH 20%")
		page.awaitText("read-words", "or snow")
		page.awaitText("scene", "highway")
		page.await("the tracker's latency", `/tracker\s+working\s+[\d.]+ ms\s+[\d.]+ ms/.test(stages.innerText)`)
	})
	page.step("corrects what has aired, and types", func(t *testing.T, page tab) {
		s.sign(t, "aired", "Rain in Perch.", 0, time.Second)
		page.awaitRow("aired", "aired", "Perch")
		page.press(kb.End + "e" + strings.Repeat(kb.Backspace, len("ch.")) + "th." + kb.Enter)
		aired.Await(t, "the correction", func(o fleettest.Object) bool { return o.FinalCue() && o.Text == "-- Rain in Perth." })
		page.awaitRow("aired", "aired", "The machine said: Rain in Perch.")
		page.await("the list", `document.activeElement.id === "sentences"`)

		// Its letters are the keys of other commands.
		page.press("tHard <b>frost</b> ahead." + kb.Enter + kb.Escape)
		aired.Await(t, "the typed caption", func(o fleettest.Object) bool { return o.FinalCue() && o.Text == "Hard <b>frost</b> ahead." })
		page.awaitText("sentences", "Hard <b>frost</b> ahead.")
	})
	page.step("gives back a caption that is refused", func(t *testing.T, page tab) {
		page.press("tOh shit" + kb.Enter)
		page.awaitText("answer", "Not done: the text holds a swear word")
		require.Equal(t, "Oh shit", evaluate[string](page, `document.activeElement.value`))
		page.press(kb.Escape)
	})
	page.step("holds and releases", func(t *testing.T, page tab) {
		page.press("h")
		page.awaitText("state", "Captions held")
		s.sign(t, "held", "Not for air.", 0, time.Second)
		page.awaitRow("held", "held", "Not for air.")
		page.press("r")
		page.awaitText("state", "On air")
	})
	page.step("pins, and adds to the glossary", func(t *testing.T, page tab) {
		for _, keys := range []string{"p1", "p" + kb.ArrowRight, "p" + kb.Enter} {
			page.press(keys)
			page.awaitText("policy", "signer pinned")
			page.press("u")
			page.await("no pin", `!policy.innerText.includes("pinned")`)
		}
		page.press("gMaguire" + kb.Enter)
		page.awaitText("glossary", "Maguire")
		page.await("the list", `document.activeElement.id === "sentences"`)
	})
	page.step("approves, picks and drops", func(t *testing.T, page tab) {
		s.Ask(t, operatorToken, `PATCH api/channels/news {"approval": true}`, http.StatusOK)
		page.awaitText("policy", "needs approval")
		// They lie so far ahead that they wait for this test however slow it is.
		s.sign(t, "first", "Snow|Rain falls in Derby|Darby|Dubbo", 10*time.Minute, 10*time.Minute+time.Second)
		s.sign(t, "second", "A misreading.", 11*time.Minute, 11*time.Minute+time.Second)
		page.awaitRow("second", "unapproved", "Expires in")
		require.Equal(t, "first", evaluate[string](page, `document.querySelector("[aria-selected=true]").dataset.id`))
		page.audit("console")
		page.press(kb.ArrowRight + "2")
		page.awaitRow("first", "waiting", "in Dubbo")
		page.awaitChosen("second")
		page.press(kb.End + "a")
		page.awaitRow("second", "waiting", "Approved")
		page.press(kb.End + "d")
		page.awaitRow("second", "dropped", "A misreading.")
	})
	page.step("refuses a key that was meant for the sentence before", func(t *testing.T, page tab) {
		require.Contains(t, evaluate[string](page, `{
			for (const key of ["Home", "Escape", "d"]) sentences.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
			answer.textContent;
		}`), "had just moved")
	})
	page.step("lists its keys, which can be turned off", func(t *testing.T, page tab) {
		page.press("?")
		page.audit("keys")
		page.press(kb.Tab + " " + kb.Escape)
		page.await("the console again", `!document.getElementById("keys").open`)
		page.press("t")
		require.Equal(t, "sentences", page.focused())
	})
	page.step("saves its log, and is the same after a reload", func(t *testing.T, page tab) {
		log := page.saved("#save-log")
		require.Contains(t, log, `"machine":"Rain in Perch."`)
		var pins [][]float64
		for line := range strings.Lines(log) {
			if command := fleettest.Parse(t, line); command.Type == "pin" && command.Box != nil {
				pins = append(pins, command.Box)
			}
		}
		require.Len(t, pins, 3)
		for i, box := range [][]float64{{0.05, 0.25, 0.45, 1}, {0.5, 0, 1, 1}, {0.55, 0.15, 0.95, 1}} {
			require.InDeltaSlice(t, box, pins[i], 0.001)
		}
		page.do(chromedp.Reload())
		page.awaitRow("second", "dropped", "A misreading.")
		require.False(t, slices.ContainsFunc(aired(), func(o fleettest.Object) bool { return strings.Contains(o.Text, "Not for air") }))
	})
	s.Stop(t)
	page.awaitText("state", "Not connected")
}
