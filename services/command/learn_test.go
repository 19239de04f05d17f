package command

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
	"signwire/services/bulletin"
	"signwire/test/testkit"
	"signwire/translator/dictionary"
)

func srtCue(start, end time.Duration, text string) string {
	clock := func(at time.Duration) string { return time.Time{}.Add(at).Format("15:04:05,000") }
	return fmt.Sprintf("%s --> %s\n%s\n\n", clock(start), clock(end), text)
}

func TestLearn(t *testing.T) {
	video, poses := filepath.Join(t.TempDir(), "news.mp4"), t.TempDir()
	words, err := bulletin.Plain("COWAN school", "baby like").Render(t.Context(), video)
	require.NoError(t, err)
	subtitled(t, video, ".srt", srtCue(words[0].Start, words[1].End, "The school is in Cowan.")+srtCue(words[2].Start, words[3].End, "The baby likes it."))

	t.Run("a video gives known signs and names, which can be undone", func(t *testing.T) {
		taught := t.TempDir()
		broken := subtitled(t, testkit.TempFile(t, "broken.mp4", []byte("no video")), ".srt", srtCue(0, time.Second, "Rain."))
		status, stdout, stderr := runBatchCommand(t, "learn", video, video, broken, "--dictionary", taught, "--poses", poses)
		assert.Equal(t, exitFailure, status)
		assert.Contains(t, stderr, "signwire: "+broken)
		assert.Contains(t, stderr, "100%  reading "+video)
		assert.Contains(t, stdout, "news.mp4: there is too little evidence")
		assert.Regexp(t, `added "school", a known sign, from ".*news.mp4" from \d`, stdout)
		assert.Contains(t, stdout, `added "Cowan", a name`)
		assert.Regexp(t, `(?s)before  recall [^;]* of 3;.*after   recall [^;]* of 3;.*Examples added: 1. Names added: 1.`, stdout)

		folder, err := dictionary.Open(taught, slog.Default())
		require.NoError(t, err)
		listed := folder.List()
		require.Len(t, listed, 1)
		assert.Contains(t, stdout, "signwire dictionary undo "+listed[0].Batch)
		_, names, err := folder.Undo(listed[0].Batch)
		require.NoError(t, err)
		assert.Equal(t, []string{"Cowan"}, names)
	})

	t.Run("new signs are kept unless they do harm", func(t *testing.T) {
		archive, taught := joinedArchive(t, poses, words[1:]), t.TempDir()
		status, stdout, stderr := runBatchCommand(t, "learn", archive, "--dictionary", taught, "--poses", poses, "--lag=2s", "--format=jsonl")
		require.Equal(t, 0, status, stderr)
		var total learntTotal
		require.NoError(t, json.Unmarshal([]byte(stdout[strings.LastIndex(stdout, `{"type"`):]), &total))
		assert.Equal(t, []string{"pavlova"}, total.Dropped)
		assert.Zero(t, total.Before.Recall.Count)
		assert.Equal(t, 2, total.After.Recall.Count)
		folder, err := dictionary.Open(taught, slog.Default())
		require.NoError(t, err)
		var glosses []string
		for _, each := range folder.List() {
			glosses = append(glosses, each.Gloss)
		}
		assert.Equal(t, []string{"damper", "lamington"}, slices.Compact(glosses))
	})
}

// joinedArchive joins the poses of three signs, under words of their own that come 2 s early. The last three sentences
// are held back, and there the sign for "pavlova" means something else.
func joinedArchive(t *testing.T, cache string, signs []bulletin.Word) string {
	t.Helper()
	kept, err := filepath.Glob(filepath.Join(cache, "news.mp4-*", "*.npy"))
	require.NoError(t, err)
	require.NotEmpty(t, kept)
	var poses []*pb.Pose
	for _, path := range kept {
		piece, err := pose.ReadTableFile(path)
		require.NoError(t, err)
		poses = append(poses, piece...)
	}
	const frame, lag = 40 * time.Millisecond, 2 * time.Second
	var table pose.Table
	var now time.Duration
	rest := func(until time.Duration) {
		for ; now < until; now += frame {
			table.AddAt(now, now, poses[len(poses)-1])
		}
	}
	rest(lag)
	order := slices.Repeat([]int{0, 1, 2}, 5)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	subtitles := ""
	for number, which := range append(order, 0, 1, 2) {
		start := now
		for _, p := range poses {
			if at := p.GetHeader().GetMediaTime().AsDuration(); signs[which].Start-4*frame <= at && at < signs[which].End+4*frame {
				table.AddAt(now, now, p)
				now += frame
			}
		}
		text := []string{"Lamington.", "Damper.", "Pavlova."}[which]
		if number == len(order)+2 {
			text = "Cake."
		}
		subtitles += srtCue(start-lag, now-lag, text)
		rest(now + 1600*time.Millisecond)
	}
	path := filepath.Join(t.TempDir(), "archive")
	require.NoError(t, os.WriteFile(path+".srt", []byte(subtitles), 0o600))
	require.NoError(t, os.WriteFile(path+".npy", table.NPY(), 0o600))
	return path + ".npy"
}

func TestLearnRefusesBeforeItTracks(t *testing.T) {
	one := subtitled(t, testkit.TempFile(t, "one.mp4", nil), ".srt", srtCue(0, time.Second, "Rain."))
	for want, arguments := range map[string][]string{
		"bare.mp4: it has no subtitles": {one, testkit.TempFile(t, "bare.mp4", nil)},
		"under two sentences":           {one},
		"dictionary: ":                  {one, "--dictionary", one},
		"--lag can be at most":          {one, "--lag=1h"},
	} {
		status, stdout, stderr := runBatchCommand(t, "learn", append(arguments, "--poses", t.TempDir())...)
		assert.NotZero(t, status)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
}
