package e2e

import (
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "signwire/proto/signwire/v1"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

var laptop = viewport{1366, 650}

// awaitRow waits until the console's row of a sentence has a fate, and holds a text.
func (page tab) awaitRow(id, fate, text string) {
	page.t.Helper()
	page.await(fmt.Sprint(id, " ", fate, ": ", text), fmt.Sprintf(
		`!!document.querySelector("[data-id=%s][data-fate=%s]")?.textContent.includes(%q)`, id, fate, text))
}

// choose clicks a sentence's row, and gives the list the focus.
func (page tab) choose(id string) {
	page.t.Helper()
	evaluate[bool](page, fmt.Sprintf(`sentences.focus(), document.querySelector("[data-id=%s]").click(), true`, id))
}

func (page tab) awaitChosen(id string) {
	page.t.Helper()
	page.await("the choice of "+id, fmt.Sprintf(`document.querySelector("[aria-selected=true]")?.dataset.id === %q`, id))
}

func (s *studio) govern(t *testing.T, settings string) {
	t.Helper()
	s.Ask(t, operatorToken, "PATCH api/channels/news "+settings, http.StatusOK)
}

// read publishes a sentence of a second that starts some time from now.
func (s *studio) read(t *testing.T, id string, from time.Duration, final bool, words ...*pb.Word) {
	t.Helper()
	start := time.Duration(s.now.Load()) + from
	sentence := &pb.Sentence{Header: s.header(), Id: id, Start: durationpb.New(start), End: durationpb.New(start + time.Second), Final: final, Words: words}
	require.NoError(t, s.sentences.Store(t.Context(), sentence, func(error) {}))
}

// exported lists the captions in the record.
func (s *studio) exported(t *testing.T) map[string]fleettest.Object {
	t.Helper()
	cues := map[string]fleettest.Object{}
	for line := range strings.Lines(s.Ask(t, operatorToken, "GET channels/news/captions.jsonl", http.StatusOK)) {
		if cue := fleettest.Parse(t, line); cue.FinalCue() {
			cues[cue.Text] = cue
		}
	}
	return cues
}

func sure(text string) *pb.Word { return &pb.Word{Text: text, Confidence: 0.9} }

// The steps that must come before a sentence airs have a delay of a minute, which is then shortened.
func TestAnOperatorRunsADelayedBulletin(t *testing.T) {
	t.Parallel()
	s := openStudio(t, "delay: 1s")
	// What a step starts must outlast it.
	whole := t
	aired := s.Events(t, "news")
	awaitAired := func(t *testing.T, text string) {
		t.Helper()
		aired.Await(t, text, func(o fleettest.Object) bool { return o.FinalCue() && o.Text == text })
	}
	page := openTab(t, s.URL+"console?channel=news#token="+operatorToken)
	page.awaitText("state", "On air")
	page.resize(laptop)
	evaluate[bool](page, `(field => (field.value = "Ann", field.dispatchEvent(new Event("change"))))(document.getElementById("name"))`)

	page.step("shows what viewers see, and says that a drop came too late", func(t *testing.T, page tab) {
		page.await("the viewers' picture", `document.querySelector("#viewers video").getVideoPlaybackQuality().totalVideoFrames > 0`)
		s.sign(t, "late", "Not for air.", 0, 9*time.Second)
		page.awaitText("on-air", "Not for air.")
		page.choose("late")
		page.press("d")
		page.awaitText("answer", "Too late: viewers saw it for")
		page.awaitRow("late", "dropped", "Aired, then dropped")
		page.await("a clear screen", `!document.getElementById("on-air").textContent`)
		seen, err := strconv.ParseFloat(evaluate[string](page, `answer.textContent.match(/[\d.]+(?= s)/)[0]`), 64)
		require.NoError(t, err)
		cue := s.exported(t)["Not for air."]
		require.InDelta(t, seen, cue.End-cue.Start, 1, "the export has it for as long as viewers did")
		require.Regexp(t, `^\d\d:\d\d:\d\d$`, evaluate[string](page, `document.querySelector("[data-id=late] time").textContent`))
	})
	page.step("airs no correction for an unchanged edit, and refuses a stale one", func(t *testing.T, page tab) {
		s.sign(t, "rain", "Rain in Perch.", 0, time.Second)
		page.awaitRow("rain", "aired", "Perch")
		page.choose("rain")
		page.press("e" + kb.Enter)
		page.awaitText("answer", "Left as it was")

		page.choose("rain")
		page.press("e!")
		s.Ask(t, operatorToken, `POST api/channels/news/control {"type":"edit","id":"rain","text":"Rain in Perth.","by":"Bo"}`, http.StatusNoContent)
		page.awaitText("edit-note", "Bo has changed it to: Rain in Perth.")
		page.press(kb.Enter)
		page.awaitText("answer", "Not done: Bo has just changed")
		require.Equal(t, "Rain in Perch.!", evaluate[string](page, `document.activeElement.value`))
		page.screenshot("refusal-1366")
		require.True(t, evaluate[bool](page, `scrollY === 0 && answer.getBoundingClientRect().bottom <= Math.min(innerHeight, queue.getBoundingClientRect().bottom)`),
			"the refusal is in view on a small laptop")
		page.press(kb.Escape)
		require.Len(t, aired.Only(func(o fleettest.Object) bool { return strings.HasPrefix(o.Text, "--") }), 1)
		log := s.Ask(t, operatorToken, "GET api/channels/news/log", http.StatusOK)
		require.Contains(t, log, `"text":"Rain in Perth.","by":"Bo","from":"127.0.0.1"`)
		require.Regexp(t, `"refused":".*Bo has just changed.*","by":"Ann"`, log)
	})
	page.step("marks the correction of an older sentence, whose row keeps its text", func(t *testing.T, page tab) {
		s.sign(t, "roads", "Roads close.", 0, time.Second)
		awaitAired(t, "Roads close.")
		page.choose("rain")
		page.press("e" + kb.Backspace + "!" + kb.Enter)
		awaitAired(t, "-- Earlier caption, corrected:\nRain in Perth!")

		s.govern(t, `{"threshold": 0.95, "delay": 60}`)
		page.awaitText("policy", "60 s delay")
		page.do(chromedp.Reload())
		page.awaitRow("roads", "aired", "Roads close.")
		require.False(t, evaluate[bool](page, `!!document.querySelector("[data-id=roads] .unsure")`))
		s.govern(t, `{"threshold": 0.5}`)
	})
	page.step("holds from a dialog, and covers what is signed meanwhile", func(t *testing.T, page tab) {
		page.awaitText("state", "Delay filling")
		page.press("?h")
		page.await("the answer in the dialog", `document.querySelector("#keys .answer").textContent === "Captions are held."`)
		page.press(kb.Escape)
		s.read(t, "held", 0, true, sure("Secret."))
		page.awaitRow("held", "held", "Held back")
		held := s.now.Load()
		testkit.Eventually(t, "the end of its signing", func() bool { return s.now.Load() > held+int64(time.Second) })
		page.press("r")
		page.await("the release", `!state.textContent.includes("held")`)
	})
	page.step("mends a pick, lists no faint guess, and moves on", func(t *testing.T, page tab) {
		first, second := durationpb.New(time.Duration(s.now.Load())), durationpb.New(time.Duration(s.now.Load())+time.Millisecond)
		require.NoError(t, s.news.ServeMending(t.Context(), func(request *pb.MendRequest) *pb.Mended {
			pick := request.GetPicks()[0]
			return &pb.Mended{Words: []*pb.MendedWord{{Text: "It"}, {Text: "is"}, {Text: pick.GetText(), Start: pick.GetStart()}, {Text: "school.", Start: second}}}
		}))
		that := &pb.Word{Text: "that", Confidence: 0.6, Sign: &pb.Sign{Start: first, Gloss: "that", Confidence: 0.6, Candidates: []*pb.SignCandidate{
			{Gloss: "that", Score: 0.6}, {Gloss: "my", Score: 0.3}, {Gloss: "banana", Score: 0.02},
		}}}
		faint := &pb.Word{Text: "kitchen", Sign: &pb.Sign{Gloss: "kitchen", Confidence: 0.01}}
		for _, word := range []*pb.Word{faint, that} {
			s.resolutions.Publish(&pb.Resolution{Header: s.header(), Word: word})
		}
		s.read(t, "school", 0, true, sure("Is"), that, sure("a"), &pb.Word{Text: "school?", Confidence: 0.9, Sign: &pb.Sign{Start: second}})
		s.read(t, "next", time.Second, false, sure("Rubbish"))
		page.awaitRow("next", "reading", "Rubbish")
		page.awaitText("read-words", "or my")
		page.choose("school")
		require.NotRegexp(t, "banana|kitchen", evaluate[string](page, `document.body.innerText`))
		page.press("1")
		page.awaitRow("school", "waiting", "It is my school.")
		page.awaitRow("school", "waiting", "Approved")
		page.awaitChosen("next")
		// A key is refused for a moment after the choice has moved by itself.
		testkit.Eventually(t, "the drop of the new sentence", func() bool {
			page.press("d")
			return evaluate[bool](page, `answer.textContent.startsWith("Dropped: Rubbish")`)
		})
		require.True(t, evaluate[bool](page, `sentences.lastChild.getBoundingClientRect().bottom <= sentences.getBoundingClientRect().bottom + 1`))
		page.audit("bulletin")
		page.resize(laptop)
	})
	page.step("holds a sentence back from its signing until its edit is sent", func(t *testing.T, page tab) {
		s.read(t, "floods", time.Second, false, sure("Perch"))
		page.awaitRow("floods", "reading", "Perch")
		page.choose("floods")
		page.press("e")
		page.awaitRow("floods", "reading", "Open for Ann")
		s.read(t, "floods", time.Second, true, sure("Perch"), sure("floods"))
		page.await("the whole sentence in the field", `document.activeElement.value === "Perch floods"`)
		due := s.now.Load() + int64(2*time.Second)
		s.govern(t, `{"delay": 0.1}`)
		awaitAired(t, "It is my school.")
		testkit.Eventually(t, "the end of its picture", func() bool { return s.now.Load() > due })
		page.awaitRow("floods", "waiting", "Expires in")
		page.press(strings.Repeat(kb.Backspace, len("ch floods")) + "th floods." + kb.Enter)
		awaitAired(t, "Perth floods.")
		require.Empty(t, aired.Only(func(o fleettest.Object) bool {
			return strings.Contains(o.Text, "Secret") || strings.Contains(o.Text, "Perch floods") || strings.Contains(o.Text, "Rubbish")
		}))
	})
	page.step("keeps the text of an edit that expires, and holds from the field", func(t *testing.T, page tab) {
		s.govern(t, `{"approval": true}`)
		page.awaitText("policy", "needs approval")
		s.read(t, "slow", 0, true, sure("Slow"))
		s.read(t, "after", time.Second, true, sure("After"))
		page.awaitRow("after", "unapproved", "After")
		page.choose("slow")
		page.press("e hands")
		page.await("an urgent countdown", `!!document.querySelector("[data-id=slow]:is(.urgent, [data-fate=expired])")`)
		page.screenshot("editing-1366")
		page.awaitRow("slow", "expired", "Slow")
		page.press(kb.F2)
		page.awaitText("state", "Captions held")
		page.press(kb.Enter)
		page.awaitText("edit-note", "Enter sends your text as a typed caption")
		page.press(kb.Enter)
		awaitAired(t, "Slow hands")
		page.await("the list", `document.activeElement.id === "sentences"`)
		page.press("r")
	})
	page.step("refuses what is no term, and warns of an empty pin", func(t *testing.T, page tab) {
		for _, line := range []string{"= x", "# comment"} {
			evaluate[bool](page, `answer.replaceChildren(), document.getElementById("glossary-text").value = "", true`)
			page.press("g" + line + kb.Enter)
			page.awaitText("answer", "Not done")
			page.press(kb.Escape)
		}
		s.Ask(t, operatorToken, `POST api/channels/news/control {"type":"pin","box":[0,0,1,0.1]}`, http.StatusNoContent)
		page.awaitText("pin-warning", "Nobody is in the pinned region")
		page.press("u")
		page.await("no warning", `!document.getElementById("pin-warning").textContent`)
	})
	page.step("does not say that a caption aired when a restart lost its picture", func(t *testing.T, page tab) {
		s.govern(t, `{"approval": false, "delay": 60}`)
		page.awaitText("policy", "60 s delay")
		s.read(t, "unseen", time.Second, true, sure("Unseen."))
		// A new process begins at the last keyframe, and they are a second apart.
		past := s.now.Load() + int64(3*time.Second)
		page.awaitRow("unseen", "waiting", "Airs in")
		// A replica that stops waits for its viewers to leave.
		page.visit("about:blank")
		s.Stop(t)
		testkit.Eventually(t, "a later keyframe", func() bool { return s.now.Load() > past })
		s.Service = start(whole, s.Command.Args[1:]...)
		s.Await(t, "channels", "news")
		page.visit(s.URL + "console?channel=news#token=" + operatorToken)
		page.awaitRow("unseen", "waiting", "Airs in")
		s.govern(t, `{"delay": 1}`)
		page.awaitRow("unseen", "missed", "Not aired")
		require.NotContains(t, s.exported(t), "Unseen.")
	})
	page.step("is not on air while the captions or the feed are down", func(t *testing.T, page tab) {
		page.awaitText("state", "On air")
		s.translatorDown.Store(true)
		page.awaitText("state", "Captions down")
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer silent.Close()
		s.govern(t, fmt.Sprintf(`{"source": "rtsp://%s/news"}`, silent.Addr()))
		page.awaitText("state", "Feed down")
		require.Equal(t, "fault", evaluate[string](page, `air.dataset.state`))
	})
}
