package subtitle

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func said(id string, from, to float64, text string) Aired {
	cue := Cue{ID: id, Start: time.Duration(from * 1e9), End: time.Duration(to * 1e9), Text: text, Final: true, Correction: strings.Contains(id, "-c")}
	return Aired{Cue: cue, Zero: noon}
}

// cleaned gives the clean version of a record as lines, with mends by the cues' IDs.
func cleaned(mends map[string]Mend, record ...Aired) (lines []string) {
	var cleaner Cleaner
	var captions []Caption
	for _, cue := range record {
		captions = append(captions, cleaner.Add(cue)...)
	}
	var pager Pager
	var cues []Aired
	for _, caption := range append(captions, cleaner.Flush()...) {
		cues = append(cues, pager.Add(caption.With(mends[caption.ID]))...)
	}
	for _, cue := range append(cues, pager.Flush()...) {
		lines = append(lines, fmt.Sprintf("%.1f-%.1f %s", cue.Start.Seconds(), cue.End.Seconds(), strings.Join(cue.Lines(), "|")))
	}
	return lines
}

func TestTheLastCorrectionTakesItsSentencesPlace(t *testing.T) {
	late := said("s1-c2", 20, 22, "-- Earlier caption, corrected:\nFloods in Perth")
	late.MarkWords, late.Doubtful = 4, []bool{6: true}
	require.Equal(t, []string{"1.0-6.0 Floods in Perth[?] today.", "10.0-12.0 Rain"}, cleaned(nil,
		said("s1", 1, 4, "Foods in"), said("s1.2", 4, 6, "Peru"), said("s1-c1", 6, 8, "-- Foods in Perth"), said("s11", 10, 12, "Rain"),
		late, said("s1-c2.2", 22, 23, "today.")))
}

func TestACorrectionOfWhatNeverShowedKeepsItsPlace(t *testing.T) {
	require.Equal(t, []string{"6.0-8.0 Perth"}, cleaned(nil, said("s1-c1", 6, 8, "-- Perth")))
}

func TestEveryPageOfADroppedSentenceIsLeftOut(t *testing.T) {
	dropped := said("s1.2", 4, 4.4, "Peru")
	dropped.Dropped = true
	require.Equal(t, []string{"10.0-12.0 Rain"}, cleaned(nil, said("s1", 1, 4, "Foods in"), dropped, said("s2", 10, 12, "Rain")))
}

func TestLongerWordsTakeTheRoomThatThereIsAndThenPush(t *testing.T) {
	long := Mend{Text: "The river at Hay[?] has risen by two metres since noon and the town is cut off now"}
	notice := said("u", 20, 23, UncaptionedNotice)
	notice.Kind = Uncaptioned
	record := []Aired{said("s1", 0, 1, "Hay"), said("s2", 2, 5, "Rain"), said("s3", 6, 8, "Sun"), notice}
	require.Equal(t, []string{
		"0.0-2.7 The river at Hay[?] has risen by two|metres since noon and the town is cut", "2.7-3.0 off now", "3.0-5.0 Rain", "6.0-8.0 Sun",
		"20.0-23.0 " + UncaptionedNotice,
	}, cleaned(map[string]Mend{"s1": long}, record...))
	require.Equal(t, []string{
		"0.0-1.0 Hay", "6.0-11.3 The river at Hay[?] has risen by two|metres since noon and the town is cut", "11.3-12.0 off now", "20.0-23.0 Goodnight",
	}, cleaned(map[string]Mend{"s2": {Remove: true}, "s3": long, "u": {Text: "Goodnight"}}, record...))
}
