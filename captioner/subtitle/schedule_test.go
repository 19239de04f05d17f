package subtitle

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// airedAt takes seconds from noon.
func airedAt(id, text string, start, end, aired float64) Aired {
	seconds := func(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
	return Aired{Cue: Cue{ID: id, Text: text, Start: seconds(start), End: seconds(end)}, Zero: noon, At: noon.Add(seconds(aired))}
}

func TestScheduleShowsEachCueAsSoonAsThePlayerCould(t *testing.T) {
	twoPages := []Aired{airedAt("a", "one two three", 0, 4, 9), airedAt("a.2", "four five six", 4, 9, 9)}
	for name, test := range map[string]struct {
		aired  []Aired
		behind time.Duration
		want   string
	}{
		"over the signing":        {twoPages, 9 * time.Second, "a 0-4, a.2 4-9"},
		"late, one after another": {twoPages, 0, "a 9-11, a.2 11-13"},
		"catching up":             {twoPages, 6 * time.Second, "a 3-5, a.2 5-9"},
		"after an outage":         {[]Aired{airedAt("a", "old", 0, 4, 100)}, 0, ""},
		"a repeat":                {append(twoPages[:2:2], airedAt("a.2", "four five six", 4, 9, 20)), 0, "a 9-11, a.2 11-13"},
		"taken back in time":      {append(twoPages[:2:2], airedAt("a.2", "", 4, 4, 10), airedAt("b", "x", 9, 10, 10)), 0, "a 9-11, b 11-12"},
		"taken back too late":     {append(twoPages[:2:2], airedAt("a", "", 0, 0, 10)), 0, "a 9-11, a.2 11-13"},
	} {
		var got []string
		for _, cue := range Schedule(test.aired, test.behind) {
			got = append(got, fmt.Sprintf("%s %g-%g", cue.ID, (cue.Start-sinceEpoch(noon)).Seconds(), (cue.End-sinceEpoch(noon)).Seconds()))
		}
		require.Equal(t, test.want, strings.Join(got, ", "), name)
	}
}

func TestTheFirstCueOfEachHalfMinuteIsLabelled(t *testing.T) {
	notice := airedAt("u", UncaptionedNotice, 55, 58, 63)
	var texts []string
	for _, cue := range Schedule([]Aired{airedAt("a", "one", 0, 1, 2), airedAt("b", "two", 27, 28, 29), airedAt("c", "three", 30, 31, 32), notice}, 0) {
		texts = append(texts, cue.Text)
	}
	require.Equal(t, []string{"[automatic captions]\none", "two", "[automatic captions]\nthree", "[automatic captions]\n[signing not captioned]"}, texts)
}

func TestSegmentIsTheSameWheneverItIsCut(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		require.NoError(t, seed.Value.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		behind := time.Duration(rapid.IntRange(0, 60).Draw(t, "behind")) * time.Second
		var aired []Aired
		at := 0.0
		for range rapid.IntRange(1, 60).Draw(t, "cues") {
			at += rapid.Float64Range(0, 12).Draw(t, "gap")
			start := at - rapid.Float64Range(-5, 40).Draw(t, "lateness")
			text := strings.Repeat("word ", rapid.IntRange(0, 14).Draw(t, "words"))
			aired = append(aired, airedAt(fmt.Sprint("s", rapid.IntRange(0, 20).Draw(t, "id")), text, start, start+rapid.Float64Range(0.3, 45).Draw(t, "length"), at))
		}
		all := Schedule(aired, behind)
		for s := SegmentAt(noon.Add(-behind)); s <= SegmentAt(aired[len(aired)-1].At.Add(time.Minute)); s += 3 {
			start := time.Unix(0, 0).Add(s.start())
			known := slices.DeleteFunc(slices.Clone(aired), func(a Aired) bool {
				return a.At.Before(start.Add(-ScheduleMemory)) || !a.At.Before(start.Add(SegmentLength+behind))
			})
			var first, later strings.Builder
			require.NoError(t, s.Write(&first, Schedule(known, behind), noon))
			require.NoError(t, s.Write(&later, all, noon))
			require.Equal(t, first.String(), later.String())
		}
	})
}

func TestASegmentIsOnTheClockOfUTC(t *testing.T) {
	var segment strings.Builder
	newest := SegmentAt(noon.Add(time.Second))
	aired := []Aired{airedAt("a", "gone", -3, 0, 0), airedAt("b", "across", 0, 2.5, 3), airedAt("c", "next", 2.5, 4, 5)}
	require.NoError(t, newest.Write(&segment, Schedule(aired, 10*time.Second), time.Unix(0, 0)))
	require.Equal(t, fmt.Sprintf("WEBVTT\nX-TIMESTAMP-MAP=LOCAL:492324:00:00.000,MPEGTS:%d\n\nb\n492324:00:00.000 --> 492324:00:02.500\nacross\n\n",
		noon.Unix()*90_000%(1<<33)), segment.String())
}
