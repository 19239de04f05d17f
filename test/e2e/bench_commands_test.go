package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/test/fleettest"
	"signwire/test/testkit"
)

// scales are the sizes of each job. Ten times the job should take at most ten times the CPU, and about the same memory.
var scales = []int{1, 10}

// atEachScale runs a benchmark under a name, once for each of the scales.
func atEachScale(b *testing.B, name string, run func(b *testing.B, scale int)) {
	for _, scale := range scales {
		b.Run(fmt.Sprintf("%s/%dx", name, scale), func(b *testing.B) { run(b, scale) })
	}
}

// BenchmarkCommands runs each command that ends by itself. At 1x a video lasts 6 s, and the other jobs are one sign,
// one sentence, one pack, 1 s of a feed or ten channels. CPU includes ffmpeg's, and memory is the largest process's.
func BenchmarkCommands(b *testing.B) {
	videos := map[int]string{}
	for _, scale := range scales {
		videos[scale] = filmUnseen(b, time.Duration(scale)*6*time.Second)
	}
	onVideo := func(name string, arguments ...string) {
		atEachScale(b, name, func(b *testing.B, scale int) { timeCommand(b, append(arguments, videos[scale])...) })
	}
	onVideo("caption", "caption")
	onVideo("caption-overlay", "caption", "--overlay", "overlay.mp4")
	onVideo("caption-burn", "caption", "--burn", "burnt.mp4")
	onVideo("score", "score")
	onVideo("learn", "learn", "--dictionary", "signs")
	atEachScale(b, "probe", func(b *testing.B, scale int) { timeCommand(b, "probe", videos[10], "--for", fmt.Sprint(scale, "s")) })
	atEachScale(b, "bulletin", func(b *testing.B, scale int) {
		timeCommand(b, append([]string{"bulletin", "--out", "bulletin.mp4"}, slices.Repeat([]string{"SAM like school"}, scale)...)...)
	})
	atEachScale(b, "check", func(b *testing.B, scale int) { timeCommand(b, "check", idleChannels(b, 10*scale)) })
	atEachScale(b, "dictionary-add", func(b *testing.B, scale int) {
		timeCommand(b, "dictionary", "add", lessonFolder(b, scale), "--dictionary", "signs")
	})
	for _, command := range [][]string{{"list"}, {"remove", "bird"}} {
		atEachScale(b, "dictionary-"+command[0], func(b *testing.B, scale int) {
			taught := b.TempDir()
			runCommand(b, 0, "dictionary", "add", lessonFolder(b, scale), "--dictionary", taught)
			timeCommand(b, slices.Concat([]string{"dictionary"}, command, []string{"--dictionary", taught})...)
		})
	}
	atEachScale(b, "models-list", func(b *testing.B, scale int) { timeCommand(b, "models", "list", "--packs", copiedPacks(b, scale)) })
	atEachScale(b, "models-verify", func(b *testing.B, scale int) {
		packs, err := filepath.Glob(filepath.Join(copiedPacks(b, scale), "*"))
		require.NoError(b, err)
		timeCommand(b, append([]string{"models", "verify"}, packs...)...)
	})
}

func timeCommand(b *testing.B, arguments ...string) {
	b.Helper()
	timeUntilExit(b, 0, arguments...)
}

// timeUntilExit runs a command once, since some change what they work on.
func timeUntilExit(b *testing.B, status int, arguments ...string) {
	b.Helper()
	require.Equal(b, 1, b.N, "give -benchtime 1x")
	fleettest.Program(b)
	b.ResetTimer()
	ended := runCommand(b, status, arguments...)
	b.StopTimer()
	b.ReportMetric(float64((ended.UserTime() + ended.SystemTime()).Milliseconds()), "cpu-ms")
	b.ReportMetric(float64(ended.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
}

// runCommand runs signwire in an empty folder, and requires that it ends with a status.
func runCommand(b *testing.B, status int, arguments ...string) *os.ProcessState {
	b.Helper()
	command := fleettest.Signwire(b, arguments...)
	command.Dir = b.TempDir()
	output, err := command.CombinedOutput()
	require.Equal(b, status, command.ProcessState.ExitCode(), "%v: %s", err, output)
	return command.ProcessState
}

// filmUnseen joins dev sentences at 720p25, on which no speed was tuned. Subtitles lie beside the video.
func filmUnseen(b *testing.B, length time.Duration) string {
	b.Helper()
	clips, err := filepath.Glob(filepath.Join(testkit.SharedData(b), "sentences", "asphyxia", "*.mp4"))
	require.NoError(b, err)
	require.NotEmpty(b, clips)
	var list, subtitles strings.Builder
	subtitles.WriteString("WEBVTT\n")
	for second := 0; second < int(length.Seconds()); second += 2 {
		clip := clips[second/2%len(clips)]
		fmt.Fprintf(&list, "file '%s'\n", clip)
		fmt.Fprintf(&subtitles, "\n00:%02d.000 --> 00:%02d.900\n%s\n", second, second+1, strings.TrimSuffix(filepath.Base(clip), ".mp4"))
	}
	joined := testkit.WriteFile(b, b.TempDir(), "clips.txt", list.String())
	video := testkit.FFmpeg(b, "unseen.mp4", append([]string{
		"-f", "concat", "-safe", "0", "-i", joined, "-t", fmt.Sprint(length.Seconds()), "-an", "-vf", "scale=960:720,pad=1280:720:-1:-1,setsar=1,fps=25",
	}, playable()...)...)
	testkit.WriteFile(b, filepath.Dir(video), "unseen.vtt", subtitles.String())
	return video
}

// lessonFolder holds clips of some signs, of which the first is "bird".
func lessonFolder(b *testing.B, signs int) string {
	b.Helper()
	clips, err := filepath.Glob(filepath.Join(testkit.SharedData(b), "lessons", "animals", "*.mp4"))
	require.NoError(b, err)
	folder := b.TempDir()
	for _, clip := range clips[:signs] {
		testkit.WriteFile(b, folder, filepath.Base(clip), string(testkit.ReadFile(b, clip)))
	}
	return folder
}

// copiedPacks makes a folder of packs, each of which holds the shipped sign model.
func copiedPacks(b *testing.B, count int) string {
	b.Helper()
	folder := b.TempDir()
	for i := range count {
		require.NoError(b, os.CopyFS(filepath.Join(folder, fmt.Sprint("pack-", i), "signs"), os.DirFS("../../models/signs")))
	}
	return folder
}
