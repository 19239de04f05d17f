package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/bulletin"
	"signwire/internal/testkit"
)

// footage is a 720p25 video without B-frames, and the words that are spelled in it.
type footage struct {
	path  string
	words []string
}

// spelled reports whether an object is the final cue of one of the words.
func (f footage) spelled(o object) bool {
	return finalCue(o) && slices.Contains(f.words, strings.ToUpper(o.Text))
}

// looped is the arguments with which ffmpeg publishes the footage as it is.
func (f footage) looped() []string { return []string{"-stream_loop", "-1", "-i", f.path, "-c", "copy"} }

// testBulletin is the first two words of the demo.
func testBulletin(tb testing.TB) footage {
	tb.Helper()
	f := footage{path: filepath.Join(workDir, "bulletin.mp4"), words: bulletin.DefaultWords()[:2]}
	if _, err := os.Stat(f.path); err != nil {
		output, err := signwire(tb, append([]string{"bulletin", "--out", f.path}, f.words...)...).CombinedOutput()
		require.NoError(tb, err, "%s", output)
	}
	return f
}

// realSigning joins the dev signer's letter clips into words, at two letters a second and with a rest before each.
func realSigning(tb testing.TB, words ...string) footage {
	tb.Helper()
	data := testkit.SharedData(tb)
	var arguments []string
	var filters, labels string
	add := func(clip, filter string) {
		n := len(arguments) / 2
		arguments = append(arguments, "-i", filepath.Join(data, clip))
		filters += fmt.Sprintf("[%d:v]%s,scale=960:720,setsar=1,settb=1/25,setpts=N[v%[1]d];", n, filter)
		labels += fmt.Sprintf("[v%d]", n)
	}
	for _, word := range words {
		// Her letter clips hold no rest. This lesson, filmed in the same room, opens with her hands down.
		add("lessons/littlewords2/look.mp4", "trim=end_frame=1,loop=49:1")
		for _, letter := range word {
			// A clip ends on its letter, held.
			add(fmt.Sprintf("letters/asphyxia/%c.mp4", letter), "reverse,trim=end_frame=13,reverse")
		}
	}
	filters += fmt.Sprintf("%sconcat=%d,settb=1/25,setpts=N,pad=1280:720:320:0", labels, len(arguments)/2)
	arguments = append(arguments, "-filter_complex", filters, "-r", "25", "-pix_fmt", "yuv420p",
		"-c:v", "libx264", "-preset", "veryfast", "-bf", "0", "-g", "25")
	return footage{path: testkit.FFmpeg(tb, "signing.mp4", arguments...), words: words}
}
