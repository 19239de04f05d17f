package e2e

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/test/fleettest"
	"signwire/test/testkit"
)

var pacedSentences = flag.Int("paced", 0, "how many sentences a scripted operator works through in real time, such as 30")

// The sentences are the test's own, and each comes 2 s after its signing, as the slowest do from the recogniser.
func TestAnOperatorKeepsPaceInTheConsole(t *testing.T) {
	if *pacedSentences == 0 {
		t.Skip("it runs in real time: give -paced 30")
	}
	// A word of typing is five keys.
	const perWord, perKey, recognising = time.Minute / 150, time.Minute / (60 * 5), 2 * time.Second
	lines := []string{
		"Heavy rain has closed the coast road.", "Crews will work on it all night.", "Two schools in Perth will stay shut today.",
		"The river is still rising.", "Police ask drivers to keep away from the old bridge.", "More rain is due on Friday.",
		"Farmers say that the crop is safe for now, but not the hay.",
	}
	s := openStudio(t, "delay: 20s")
	aired := s.Events(t, "news")
	page := openTab(t, s.URL+"console?channel=news#token="+operatorToken)
	page.awaitText("state", "On air")

	var want []string
	for n := range *pacedSentences {
		want = append(want, lines[n%len(lines)])
	}
	signed := make(chan struct{})
	defer func() { <-signed }()
	go func() {
		defer close(signed)
		for n, line := range want {
			words := strings.Fields(line)
			length := time.Duration(len(words)) * perWord
			if n%3 == 2 {
				words[1] = "WRONG"
			}
			<-time.After(length)
			s.sign(t, fmt.Sprint("s", n), strings.Join(words, " "), -length-recognising, -perWord-recognising)
		}
	}()

	keys := time.NewTicker(perKey)
	defer keys.Stop()
	for n := 2; n < len(want); n += 3 {
		id := fmt.Sprint("s", n)
		page.awaitRow(id, "waiting", "WRONG")
		page.choose(id)
		page.press("e")
		evaluate[bool](page, `document.activeElement.select(), true`)
		for _, key := range want[n] + kb.Enter {
			<-keys.C
			page.press(string(key))
		}
		page.awaitText("answer", "Replaced with: "+want[n])
	}
	words := func() (all []string) {
		for _, cue := range aired.Only(fleettest.Object.FinalCue) {
			all = append(all, strings.Fields(cue.Text)...)
		}
		return all
	}
	all := strings.Fields(strings.Join(want, " "))
	testkit.Eventually(t, "the end of the bulletin", func() bool { return len(words()) >= len(all) })
	assert.Empty(t, aired.Only(func(o fleettest.Object) bool { return strings.Contains(o.Text, "WRONG") }))
	require.Equal(t, all, words())
}
