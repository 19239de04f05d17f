package command

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signwire/services/bulletin"
	"signwire/services/score"
	"signwire/test/testkit"
)

// subtitled saves subtitles beside a video, and returns the video.
func subtitled(t *testing.T, video, extension, subtitles string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(strings.TrimSuffix(video, ".mp4")+extension, []byte(subtitles), 0o600))
	return video
}

func TestScore(t *testing.T) {
	signing := filepath.Join(t.TempDir(), "news.2.mp4")
	_, err := bulletin.Plain(captionedWord).Render(t.Context(), signing)
	require.NoError(t, err)
	subtitled(t, signing, ".SRT", "1\r\n00:00:00,500 --> 00:00:03,000\r\nIt is <i>Perth</i>.\r\n")
	unsigned := filepath.Join(t.TempDir(), "unsigned.mp4")
	require.NoError(t, os.Symlink(signing, unsigned))
	subtitled(t, unsigned, ".vtt", "")
	broken := subtitled(t, testkit.TempFile(t, "broken.mp4", []byte("no video")), ".srt", "00:00:00,500 --> 00:00:03,000\nRain.\n")

	status, stdout, stderr := runBatchCommand(t, "score", "--no-scene", signing, broken, unsigned)
	assert.Equal(t, exitFailure, status)
	assert.Contains(t, stderr, broken)
	assert.Contains(t, stdout, "  wrong     -\n  missed    0:00 it\n")
	assert.Regexp(t, `  wrong     0:0\d perth\n  missed    -\n`, stdout)
	assert.Contains(t, stdout, "recall           50.0% (1 of 2; 95% interval 9.5% to 90.5%)\nprecision        50.0% (1 of 2;")
	assert.Regexp(t, `cues a minute    \d+\.\d \(2 in `, stdout)
}

func TestScoreWritesJSONLines(t *testing.T) {
	video := subtitled(t, blankVideo(t), ".srt", "00:00:00,500 --> 00:00:01,500\nWind.\n")
	subtitled(t, video, ".vtt", "WEBVTT\n\n00:00.500 --> 00:01.500\nRain.\n")
	status, stdout, stderr := runBatchCommand(t, "score", "--no-scene", "--format=jsonl", video)
	require.Equal(t, 0, status, stderr)
	var first videoScore
	var total totalScore
	lines := json.NewDecoder(strings.NewReader(stdout))
	require.NoError(t, lines.Decode(&first))
	require.NoError(t, lines.Decode(&total))
	assert.Equal(t, []score.Word{{Text: "wind", Start: 0.5}}, first.Missed)
	assert.Equal(t, totalScore{Type: "total", Videos: 1, Tally: score.Tally{Recall: score.Share{Of: 1}}, cueRate: cueRate{Seconds: 2}}, total)

	_, stdout, _ = runBatchCommand(t, "score", "--no-scene", "--format=vtt", video)
	assert.Contains(t, stdout, "missed    0:00 rain")
}

func TestScoreChecksAllSubtitlesBeforeItTracks(t *testing.T) {
	// Tracking would report these files too, as they hold no video.
	good := subtitled(t, testkit.TempFile(t, "good.mp4", nil), ".srt", "")
	damaged := subtitled(t, testkit.TempFile(t, "damaged.mp4", nil), ".srt", "1\n00:00:01,000 -> 00:00:02,000\nRain.\n")
	status, stdout, stderr := runBatchCommand(t, "score", good, damaged, testkit.TempFile(t, "bare.mp4", nil), "absent.mp4")
	assert.Equal(t, exitFailure, status)
	assert.Empty(t, stdout)
	assert.Regexp(t, `^signwire: .*damaged.srt: line 2: .*\nsignwire: .*bare.mp4: it has no subtitles.*\nsignwire: absent.mp4: no such file.*\n$`, stderr)
}
