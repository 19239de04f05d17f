package command

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/internal/bulletin"
)

type spelledLine struct {
	Type, Letters          string
	Start, End, Confidence float64
}

func spelledLines(t *testing.T, output string) []spelledLine {
	t.Helper()
	var lines []spelledLine
	for text := range strings.Lines(output) {
		line := spelledLine{Type: "spelling"} // The known answer has no type.
		require.NoError(t, json.Unmarshal([]byte(text), &line))
		if line.Type == "spelling" {
			lines = append(lines, line)
		}
	}
	return lines
}

// The recogniser has never seen the figure. This holds the figure to it, and is no measure of its accuracy.
func TestBulletinIsReadAsSpelled(t *testing.T) {
	// With the demo's words, these hold all 26 letters and a doubled one.
	words := append(bulletin.DefaultWords(), "QUICK", "FOX", "JUMPS", "GLOVE", "BUZZ")
	for letter := 'A'; letter <= 'Z'; letter++ {
		require.Contains(t, strings.Join(words, ""), string(letter))
	}
	path := filepath.Join(t.TempDir(), "bulletin.mp4")
	var out, errs bytes.Buffer
	require.Zero(t, Main(t.Context(), append([]string{"bulletin", "--out", path}, words...), &out, &errs), errs.String())
	answer := spelledLines(t, out.String())

	status, stdout, stderr := runCaption(t, path, "--format=jsonl")
	require.Zero(t, status, stderr)
	read := spelledLines(t, stdout)
	var letters []string
	for _, spelling := range read {
		letters = append(letters, spelling.Letters)
	}
	require.Equal(t, words, letters)
	for i, spelling := range read {
		require.Equal(t, words[i], answer[i].Letters)
		require.GreaterOrEqual(t, spelling.Confidence, 0.5, words[i])
		require.InDelta(t, answer[i].Start, spelling.Start, 0.4, words[i])
		require.InDelta(t, answer[i].End, spelling.End, 0.4, words[i])
	}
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
