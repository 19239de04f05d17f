package fleettest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/test/testkit"
)

// FrameRate is that of drawn footage. At the tracker's floor it has no frame to shed, so a busy machine reads the
// same poses as an idle one.
const FrameRate = 15

// Footage is a file of H.264 without B-frames, and its known answer.
type Footage struct {
	Path string
	// In order, as a [bulletin.Story] writes them.
	Sentences []string
}

// Draw gives a script's bulletin at 640x360, which costs a live channel about half of what 720p25 does, with keyframes
// some time apart. The drawing is kept in the user's cache, and this copy of it for the rest of the package's tests.
func Draw(tb testing.TB, script bulletin.Script, keyframes time.Duration) Footage {
	tb.Helper()
	work.Lock()
	defer work.Unlock()
	drawn, err := script.Cached(tb.Context())
	require.NoError(tb, err)
	path := filepath.Join(work.dir, fmt.Sprint(keyframes, "-", filepath.Base(drawn)))
	if !exists(path) {
		light := testkit.FFmpeg(tb, "light.mp4", "-i", drawn, "-vf", fmt.Sprintf("fps=%d,scale=640:360", FrameRate),
			"-fps_mode", "passthrough", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-preset", "superfast", "-bf", "0",
			"-sc_threshold", "0", "-g", strconv.Itoa(int(keyframes*FrameRate/time.Second)))
		require.NoError(tb, os.Rename(light, path))
	}
	return Footage{Path: path, Sentences: SentencesOf(script)}
}

// SentencesOf lists the sentences of all a script's stories.
func SentencesOf(script bulletin.Script) (sentences []string) {
	for _, story := range script {
		sentences = append(sentences, story.Sentences...)
	}
	return sentences
}

// Holds reports whether a text has every word of a sentence. It may have inflected them.
func Holds(text, sentence string) bool {
	return !slices.ContainsFunc(strings.Fields(sentence), func(word string) bool {
		return !strings.Contains(strings.ToUpper(text), strings.ToUpper(word))
	})
}

// Sentence returns the place in Sentences of the one that a text holds, or -1.
func (f Footage) Sentence(text string) int {
	return slices.IndexFunc(f.Sentences, func(sentence string) bool { return Holds(text, sentence) })
}

// Captioned reports whether an object is the final cue of one of the sentences, in English.
func (f Footage) Captioned(o Object) bool {
	return o.FinalCue() && !o.Fragment && f.Sentence(o.Text) >= 0
}

// Looped is the arguments with which ffmpeg publishes the footage as it is, again and again.
func (f Footage) Looped() []string { return []string{"-stream_loop", "-1", "-i", f.Path, "-c", "copy"} }
