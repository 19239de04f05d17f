package scene

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	pb "signwire/proto/signwire/v1"
	"signwire/test/posetest"
	"signwire/test/testkit"
	"signwire/tracker"
)

var figures = flag.Bool("figures", false, "describe the broadcast stills too")

type still struct {
	path  string
	face  *pb.Box
	words []string
}

func stills(tb testing.TB) []still {
	tb.Helper()
	dir := filepath.Join(testkit.SharedData(tb), "stills")
	labels, err := os.ReadFile(filepath.Join("testdata", "stills.tsv"))
	require.NoError(tb, err)
	reader := csv.NewReader(strings.NewReader(string(labels)))
	reader.Comma, reader.Comment, reader.FieldsPerRecord = '\t', '#', -1
	rows, err := reader.ReadAll()
	require.NoError(tb, err)
	var all []still
	for _, row := range rows {
		x, xErr := strconv.ParseFloat(row[1], 32)
		y, yErr := strconv.ParseFloat(row[2], 32)
		require.NoError(tb, errors.Join(xErr, yErr))
		face := &pb.Box{Left: float32(x - 0.06), Right: float32(x + 0.06), Top: float32(y - 0.15), Bottom: float32(y + 0.4)}
		all = append(all, still{filepath.Join(dir, row[0]), face, contentWords(strings.Join(row[3:], " "))})
	}
	return all
}

// masked gives the backdrop that the tracker makes of a still, once it has had a second to settle on the signer.
func (s still) masked(tb testing.TB, models *tracker.Models) *pb.Backdrop {
	tb.Helper()
	path := testkit.FFmpeg(tb, "still.mkv", "-loop", "1", "-r", "4", "-i", s.path, "-frames:v", "5", "-pix_fmt", "yuv420p")
	_, backdrops := posetest.Track(tb, tracker.New(models, tracker.Options{Region: s.face}), path)
	require.NotEmpty(tb, backdrops)
	return backdrops[len(backdrops)-1]
}

func TestFigures(t *testing.T) {
	runtime := testkit.Runtime(t)
	models := NewModels(runtime)
	poses, err := tracker.LoadModels(runtime)
	require.NoError(t, err)
	var labelled, recalled, given int
	for _, s := range stills(t) {
		watcher := NewWatcher(models)
		backdrop := s.masked(t, poses)
		seen, err := watcher.Read(backdrop)
		require.NoError(t, err)
		words := seen.Scene.GetWords()
		missed := slices.DeleteFunc(slices.Clone(s.words), func(word string) bool { return slices.Contains(words, word) })
		labelled, recalled, given = labelled+len(s.words), recalled+len(s.words)-len(missed), given+len(words)
		others := slices.DeleteFunc(words, func(word string) bool { return slices.Contains(s.words, word) })
		t.Logf("%s: missed %v; also gave %v", filepath.Base(s.path), missed, others)
		if shot := readAt(t, watcher, 5, backdrop.Jpeg).Shot; *figures && shot != nil {
			description, err := models.Describe(t.Context(), shot, nil)
			require.NoError(t, err)
			t.Logf("  the picture shows %s %v", description.text, describingWords(description.text))
		}
	}
	fmt.Printf("Headline words on the stills (model-labelled): %d of %d recalled (%.1f%%), and %d other words given\n",
		recalled, labelled, 100*float64(recalled)/float64(labelled), given-recalled)
	require.GreaterOrEqual(t, float64(recalled), 0.8*float64(labelled))
}

// BenchmarkStill gives the cost of each kind of work, on the still of the flood.
func BenchmarkStill(b *testing.B) {
	models := NewModels(testkit.Runtime(b))
	backdrop, err := os.ReadFile(testkit.FFmpeg(b, "still.jpg", "-i", stills(b)[3].path, "-vf", "scale=1280:720"))
	require.NoError(b, err)
	panned, err := os.ReadFile(testkit.FFmpeg(b, "panned.jpg", "-i", stills(b)[3].path, "-filter_complex",
		"scale=1280:720,split[all][part];[part]crop=800:400:0:104,hflip[moved];[all][moved]overlay=0:104"))
	require.NoError(b, err)
	watcher := NewWatcher(models)
	readAt(b, watcher, 0, backdrop)
	shot := readAt(b, watcher, 5, backdrop).Shot
	_, err = models.Describe(b.Context(), shot, nil)
	require.NoError(b, err)

	measure(b, "new page of text", func() { readAt(b, NewWatcher(models), 0, backdrop) })
	measure(b, "nothing changes", func() { readAt(b, watcher, 5, backdrop) })
	measure(b, "footage moves", func() {
		backdrop, panned = panned, backdrop
		readAt(b, watcher, 5, backdrop)
	})
	measure(b, "description", func() {
		_, err := models.Describe(b.Context(), shot, nil)
		require.NoError(b, err)
	})
}

// measure reports CPU time, which other programs disturb less than they do the clock, and the peak memory so far.
func measure(b *testing.B, name string, work func()) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		var before, after syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
		for b.Loop() {
			work()
		}
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
		spent := after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano()
		b.ReportMetric(float64(spent)/1e6/float64(b.N), "cpu-ms/op")
		b.ReportMetric(float64(after.Maxrss)/1024, "peak-MiB")
	})
}
