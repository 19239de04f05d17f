package command

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/services/bulletin"
	"signwire/test/testkit"
)

// teaching runs `signwire dictionary` on a new folder.
func teaching(t *testing.T) func(arguments ...string) (status int, stdout, stderr string) {
	t.Helper()
	t.Setenv("SIGNWIRE_ASSETS", testkit.Assets(t))
	t.Setenv("SIGNWIRE_DEVICE", "cpu")
	t.Setenv("SIGNWIRE_DICTIONARY", filepath.Join(t.TempDir(), "our signs"))
	return func(arguments ...string) (int, string, string) {
		var out, errs bytes.Buffer
		status := Main(t.Context(), append([]string{"--log-level=warn", "dictionary"}, arguments...), &out, &errs)
		return status, out.String(), errs.String()
	}
}

// surestSign is the gloss of the most confident sign in a video, and its confidence.
func surestSign(t *testing.T, video, dir string) (gloss string, confidence float64) {
	t.Helper()
	status, stdout, stderr := runCaption(t, video, "--format=jsonl", "--no-scene", "--dictionary", dir)
	require.Equal(t, 0, status, stderr)
	for line := range strings.Lines(stdout) {
		var object struct {
			Type, Gloss string
			Confidence  float64
		}
		require.NoError(t, json.Unmarshal([]byte(line), &object))
		if object.Type == "sign" && object.Confidence > confidence {
			gloss, confidence = object.Gloss, object.Confidence
		}
	}
	t.Logf("%s: %q, %.2f", filepath.Base(video), gloss, confidence)
	return gloss, confidence
}

func TestAFolderIsTaughtListedAndForgotten(t *testing.T) {
	dictionary, clips := teaching(t), t.TempDir()
	folder := os.Getenv("SIGNWIRE_DICTIONARY")
	clip := filepath.Join(clips, "Anzac_Day (2).mp4")
	_, err := bulletin.Plain("like").Render(t.Context(), clip)
	require.NoError(t, err)
	require.NoError(t, os.Rename(blankVideo(t), filepath.Join(clips, "bars.mp4")))
	for _, name := range []string{"empty.mov", "notes.txt", "._bars.mp4"} {
		require.NoError(t, os.WriteFile(filepath.Join(clips, name), nil, 0o600))
	}

	status, stdout, stderr := dictionary("add", clips)
	require.Equal(t, 1, status)
	added, report, _ := strings.Cut(stdout, "\n")
	require.Equal(t, `added "anzac day" from "`+clip+`"`, added)
	require.Regexp(t, `^"anzac day" in ".*" is now read, with confidence [.0-9]+, and is confused with nothing\n$`, report)
	for _, cause := range []string{`bars.mp4": no signing was seen`, `empty.mov": `, `notes.txt": it is not named as a video`, "2 of 3 clips"} {
		require.Contains(t, stderr, cause)
	}
	_, stdout, _ = dictionary("list")
	require.Equal(t, "anzac day  auslan  \"Anzac_Day (2).mp4\"\n", stdout)
	gloss, confidence := surestSign(t, clip, folder)
	t.Setenv("SIGNWIRE_DICTIONARY", folder)
	require.Equal(t, "anzac day", gloss)
	require.Greater(t, confidence, 0.5)

	for _, wrong := range [][]string{{"anzac", "day"}, {"anzac day", "like"}, {"anzac day", "--clip=other.mp4"}} {
		status, stdout, _ = dictionary(append([]string{"remove"}, wrong...)...)
		require.Equal(t, 1, status)
		require.Empty(t, stdout)
	}
	status, stdout, _ = dictionary("remove", "ANZAC-DAY")
	require.Equal(t, 0, status)
	require.Contains(t, stdout, `removed "anzac day"`)
	status, stdout, stderr = dictionary("list")
	require.Equal(t, 0, status)
	require.Empty(t, stdout)
	require.Contains(t, stderr, "No sign has been taught")
	_, stdout, _ = dictionary("list", "--default")
	require.Regexp(t, `(?m)^mother +auslan, bsl$`, stdout)
}

func TestTeachingRefusesWithTheCause(t *testing.T) {
	dictionary := teaching(t)
	long := testkit.FFmpeg(t, "long.mp4", "-f", "lavfi", "-i", "color=s=64x64:d=30:r=1", "-preset", "ultrafast")
	for cause, arguments := range map[string][]string{
		"needs a gloss before it":    {"add", long},
		"is not a folder":            {"add", "rain"},
		"found no video":             {"add", t.TempDir()},
		"put quotes around":          {"add", "thank", "you", long},
		`holds '<'`:                  {"add", "<b>", long},
		"longer than 20s":            {"add", "rain", long},
		"must be after --from":       {"add", "rain", long, "--from=0:05", "--to=4"},
		"past the end":               {"add", "rain", long, "--from=31", "--to=32"},
		"holds nothing of the batch": {"undo", "learn-1"},
		"is not a batch":             {"undo", "../x"},
		"not a directory":            {"list", "--dictionary", long},
	} {
		status, stdout, stderr := dictionary(arguments...)
		require.Equal(t, 1, status, cause)
		require.Empty(t, stdout)
		require.Contains(t, stderr, cause)
	}
	require.NoDirExists(t, os.Getenv("SIGNWIRE_DICTIONARY"))
}

func TestASignIsTaughtFromPartOfAVideo(t *testing.T) {
	dictionary, video := teaching(t), filepath.Join(t.TempDir(), "news.mp4")
	folder := os.Getenv("SIGNWIRE_DICTIONARY")
	words, err := bulletin.Plain("PERTH school").Render(t.Context(), video)
	require.NoError(t, err)
	status, stdout, stderr := dictionary("add", "lamington", video, "--from", words[1].Start.String(), "--to", fmt.Sprintf("0:%.2f", words[1].End.Seconds()))
	require.Equal(t, 0, status, stderr)
	require.Contains(t, stdout, "is now read")
	_, captions, _ := runCaption(t, video, "--no-scene", "--dictionary", folder)
	require.Regexp(t, `Perth.* lamington`, captions)
}

func TestAVerdictNamesWhatWasReadInstead(t *testing.T) {
	read := []*pb.Word{{Sign: &pb.Sign{Candidates: []*pb.SignCandidate{{Gloss: "snow", Score: 0.45}, {Gloss: "rain", Score: 0.4}, {Gloss: "hail", Score: 0.01}}}}}
	said := verdict(&pb.SignExample{Gloss: "rain"}, read, []string{"shower", "snow"})
	require.Equal(t, "is NOT read: its confidence is 0.40, and can be confused with shower, snow", said)
}

func TestATimeIsWrittenInAnyUsualWay(t *testing.T) {
	var m moment
	for _, text := range []string{"83.5", "1:23.5", "00:01:23,500", "1m23.5s", "83.5s"} {
		require.NoError(t, m.UnmarshalText([]byte(text)))
		require.Equal(t, 83500*time.Millisecond, m.Duration, text)
	}
	for _, text := range []string{"", "-1", "-1s", "soon", "1:2:3:4"} {
		require.ErrorContains(t, m.UnmarshalText([]byte(text)), "is not a time")
	}
}

// This is a training clip, so it checks that the product sees what training saw, and not how well it generalises.
func TestARealSignIsReadInEitherHand(t *testing.T) {
	clip := filepath.Join(testkit.SharedData(t), "signs", "signstation", "tree.mp4")
	gloss, confidence := surestSign(t, testkit.FFmpeg(t, "mirrored.mp4", "-i", clip, "-vf", "hflip", "-preset", "ultrafast"), t.TempDir())
	require.Equal(t, "tree", gloss)
	require.Greater(t, confidence, 0.5)
}

func TestInterruptedTeachingSaysHowFarItGot(t *testing.T) {
	teaching(t)
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stderr bytes.Buffer
	arguments := []string{"--log-level=warn", "dictionary", "add", "rain", blankVideo(t)}
	require.Equal(t, exitFailure, Main(interrupted, arguments, &bytes.Buffer{}, &stderr))
	require.Equal(t, "signwire: interrupted with 0 of 1 clips in the dictionary: run the same command to add the rest\n", stderr.String())
}
