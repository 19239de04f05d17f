package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/testkit"
)

// lightPicture costs a live channel about half of what 720p25 does. At 15 frames a second the tracker has none to
// shed, so a busy machine reads the same poses as an idle one. Where it is too busy for that, the feed's loop brings
// the words again.
const lightPicture = "fps=15,scale=640:360"

// The name in the first story, which no word list writes this way.
const strapName = "McRae"

// twoStories holds only words that are read with a wide margin.
func twoStories() bulletin.Script {
	return bulletin.Script{
		{Headline: "Floods close the highway", Name: "Tommy " + strapName, Sentences: []string{"MCRAE love ART"}},
		{Headline: "Harvest comes early", Name: "Edith Cowan", Sentences: []string{"SAM like PERTH"}},
	}
}

// footage is H.264 without B-frames, and the sentences in it as a [bulletin.Story] writes them.
type footage struct {
	path      string
	sentences []string
}

func sentencesOf(script bulletin.Script) (sentences []string) {
	for _, story := range script {
		sentences = append(sentences, story.Sentences...)
	}
	return sentences
}

// holds reports whether a text has every word of a sentence. It may have inflected them.
func holds(text, sentence string) bool {
	return !slices.ContainsFunc(strings.Fields(sentence), func(word string) bool {
		return !strings.Contains(strings.ToUpper(text), strings.ToUpper(word))
	})
}

// captioned reports whether an object is the final cue of one of the sentences, in English.
func (f footage) captioned(o object) bool {
	return finalCue(o) && !o.Fragment && slices.ContainsFunc(f.sentences, func(sentence string) bool { return holds(o.Text, sentence) })
}

// looped is the arguments with which ffmpeg publishes the footage as it is.
func (f footage) looped() []string { return []string{"-stream_loop", "-1", "-i", f.path, "-c", "copy"} }

// testBulletin is drawn once for all the tests.
func testBulletin(tb testing.TB) footage {
	tb.Helper()
	f := footage{path: filepath.Join(workDir, "bulletin.mp4"), sentences: sentencesOf(twoStories())}
	if _, err := os.Stat(f.path); err != nil {
		video, err := os.ReadFile(drawn(tb, twoStories()).path)
		require.NoError(tb, err)
		require.NoError(tb, os.WriteFile(f.path, video, 0o600))
	}
	return f
}

func drawn(tb testing.TB, script bulletin.Script) footage {
	tb.Helper()
	full := filepath.Join(tb.TempDir(), "720p25.mp4")
	_, err := script.Render(tb.Context(), full)
	require.NoError(tb, err)
	light := testkit.FFmpeg(tb, "bulletin.mp4", append([]string{"-i", full, "-vf", lightPicture}, playable()...)...)
	return footage{path: light, sentences: sentencesOf(script)}
}

// realSpelling joins the dev signer's letter clips into words, with a rest before each.
// It plays at half speed: each join is a jump cut, which costs the tracker several frames' time.
func realSpelling(tb testing.TB, words ...string) footage {
	tb.Helper()
	r := newReel(tb)
	for _, word := range words {
		r.rest(25)
		r.spell(word)
	}
	return footage{path: r.film(tb, "[signer]setpts=2*PTS,pad=746:420:186:0,"+lightPicture+",setsar=1"), sentences: words}
}
