package command

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// readLine is a line of a known answer, or of what was read.
type readLine struct {
	Type, Letters, Gloss, Text string
	Start, End, Confidence     float64
}

func readLines(t *testing.T, output string, keep func(readLine) bool) []readLine {
	t.Helper()
	var lines []readLine
	for text := range strings.Lines(output) {
		var line readLine
		require.NoError(t, json.Unmarshal([]byte(text), &line))
		if keep(line) {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b readLine) int { return cmp.Compare(a.Start, b.Start) })
	return lines
}

// requireReadAsDrawn draws sentences, and checks that their words and no others are read, at their times.
// The models have never seen the figure. This holds the figure to them, and is no measure of their accuracy.
func requireReadAsDrawn(t *testing.T, sentences ...string) (cues []readLine) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bulletin.mp4")
	var out, errs bytes.Buffer
	require.Zero(t, Main(t.Context(), append([]string{"bulletin", "--out", path}, sentences...), &out, &errs), errs.String())
	answer := readLines(t, out.String(), func(readLine) bool { return true })

	status, stdout, stderr := runCaption(t, path, "--format=jsonl", "--no-scene")
	require.Zero(t, status, stderr)
	read := readLines(t, stdout, func(line readLine) bool { return line.Letters+line.Gloss != "" && line.Confidence >= 0.5 })
	for _, lines := range [][]readLine{answer, read} {
		var words []string
		for _, line := range lines {
			words = append(words, line.Letters+line.Gloss)
		}
		require.Equal(t, strings.Join(sentences, " "), strings.Join(words, " "))
	}
	for i, word := range read {
		t.Logf("%s%s: %.2f", word.Letters, word.Gloss, word.Confidence)
		if word.Gloss != "" { // The spotter gives the part of a sign that matches best.
			require.Less(t, max(answer[i].Start, word.Start), min(answer[i].End, word.End), word.Gloss)
			continue
		}
		require.InDelta(t, answer[i].Start, word.Start, 0.5, word.Letters)
		require.InDelta(t, answer[i].End, word.End, 0.5, word.Letters)
	}
	return readLines(t, stdout, func(line readLine) bool { return line.Type == "cue" })
}

func TestBulletinIsReadAsSpelled(t *testing.T) {
	// These hold all 26 letters, and a doubled one.
	words := []string{"SYDNEY", "PERTH", "DARWIN", "QUICK", "FOX", "JUMPS", "GLOVE", "BUZZ"}
	for letter := 'A'; letter <= 'Z'; letter++ {
		require.Contains(t, strings.Join(words, ""), string(letter))
	}
	require.Len(t, requireReadAsDrawn(t, words...), len(words))
}

func TestBulletinIsReadAsSigned(t *testing.T) {
	cues := requireReadAsDrawn(t, "SAM like PERTH", "MCRAE love ART")
	require.Len(t, cues, 2)
	require.Regexp(t, `(?i)^(\w+ )*Sam (\w+ )*like\w* (\w+ )*Perth\.$`, cues[0].Text)
	require.Regexp(t, `(?i)^(\w+ )*McRae (\w+ )*love\w* (\w+ )*art\.$`, cues[1].Text)
}

func TestBulletinIsServedUntilInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	log, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- Main(ctx, []string{"bulletin", "a", "--listen", "127.0.0.1:0"}, io.Discard, stderr)
		_ = stderr.Close()
	}()
	line, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	url := regexp.MustCompile(`rtsp://127\.0\.0\.1:\S+`).FindString(line)
	require.NotEmpty(t, url, line)

	stream, err := exec.CommandContext(ctx, "ffprobe", "-v", "error", "-rtsp_transport", "tcp",
		"-show_entries", "stream=codec_name,width,height,has_b_frames", "-of", "csv=p=0", url).Output()
	require.NoError(t, err)
	require.Equal(t, "h264,1280,720,0\n", string(stream))
	interrupt()
	require.Zero(t, <-status)
}

func TestBulletinNeedsSomewhereToGo(t *testing.T) {
	var errs bytes.Buffer
	require.Equal(t, exitUsage, Main(t.Context(), []string{"bulletin", "perth"}, io.Discard, &errs))
	require.Contains(t, errs.String(), "--out")
}
