package fsdetect_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/fsdetect"
	"signwire/internal/inference"
	"signwire/internal/pose"
	"signwire/models"
	pb "signwire/proto/signwire/v1"
	"signwire/services/bulletin"
	"signwire/test/posetest"
	"signwire/test/testkit"
	"signwire/tracker"
)

type stages struct {
	poses   *tracker.Models
	letters *fsdetect.Model
}

func load(tb testing.TB) stages {
	tb.Helper()
	runtime := testkit.Runtime(tb)
	poses, err := tracker.LoadModels(runtime)
	if err != nil {
		tb.Fatal(err)
	}
	letters, err := fsdetect.LoadModel(runtime, models.Fingerspelling())
	if err != nil {
		tb.Fatal(err)
	}
	return stages{poses, letters}
}

func (s stages) track(tb testing.TB, path string) []*pb.Pose {
	tb.Helper()
	poses, _ := posetest.Track(tb, tracker.New(s.poses, tracker.Options{}), path)
	return poses
}

func (s stages) read(t *testing.T, poses []*pb.Pose) []*pb.Reading {
	t.Helper()
	reader := fsdetect.New(s.letters)
	var readings []*pb.Reading
	keep := func(reading *pb.Reading, err error) {
		if err != nil {
			t.Fatal(err)
		}
		readings = append(readings, reading)
	}
	for _, p := range poses {
		keep(reader.Read(p))
	}
	keep(reader.Flush())
	return readings
}

func shown(readings []*pb.Reading) []string { return finals(readings, 0.5) }

func finals(readings []*pb.Reading, least float32) (words []string) {
	for _, reading := range readings {
		for _, spelling := range reading.GetSpellings() {
			if spelling.GetFinal() && spelling.GetConfidence() >= least {
				words = append(words, spelling.GetLetters())
			}
		}
	}
	return words
}

func drawn(tb testing.TB, words ...string) (string, []bulletin.Word) {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "bulletin.mp4")
	answer, err := bulletin.Plain(words...).Render(tb.Context(), path)
	if err != nil {
		tb.Fatal(err)
	}
	return path, answer
}

func mirrored(p *pb.Pose) *pb.Pose {
	p = proto.CloneOf(p)
	p.LeftHand, p.RightHand = p.GetRightHand(), p.GetLeftHand()
	for _, hand := range [][]float32{p.GetLeftHand(), p.GetRightHand()} {
		for at := 0; at < len(hand); at += pose.Stride {
			hand[at] = 1 - hand[at]
		}
	}
	return p
}

func TestReadsTheBulletin(t *testing.T) {
	s, words := load(t), []string{"JOHN", "BELL"}
	path, answer := drawn(t, words...)
	poses := s.track(t, path)
	readings := s.read(t, poses)
	if got := shown(readings); !slices.Equal(got, words) {
		t.Fatalf("read %v, want %v", got, words)
	}

	t.Run("letters come during the word, and the final within a second of it", func(t *testing.T) {
		early, until := false, time.Duration(0)
		for _, reading := range readings {
			now := reading.GetHeader().GetMediaTime().AsDuration()
			for _, spelling := range reading.GetSpellings() {
				early = early || strings.HasPrefix(spelling.GetLetters(), "JO") && now < answer[0].End
				if spelling.GetStart().AsDuration() < until {
					t.Errorf("%v came after fsdetect had read until %v", spelling, until)
				}
				if at := slices.Index(words, spelling.GetLetters()); at >= 0 && spelling.GetFinal() && now > answer[at].End+time.Second {
					t.Errorf("%s ends at %v and is final at %v", words[at], answer[at].End, now)
				}
			}
			until = reading.GetReadUntil().AsDuration()
		}
		if !early {
			t.Error("no partial began JO while JOHN was being spelled")
		}
	})
	t.Run("left-handed", func(t *testing.T) {
		var flipped []*pb.Pose
		for _, p := range poses {
			flipped = append(flipped, mirrored(p))
		}
		if got := shown(s.read(t, flipped)); !slices.Equal(got, words) {
			t.Errorf("read %v", got)
		}
	})
	t.Run("15 poses a second", func(t *testing.T) {
		var fewer []*pb.Pose
		for i := range len(poses) * 3 / 5 {
			fewer = append(fewer, poses[i*5/3])
		}
		if got := shown(s.read(t, fewer)); !slices.Equal(got, words) {
			t.Errorf("read %v", got)
		}
	})
	t.Run("no word is read across lost poses", func(t *testing.T) {
		gapped := slices.DeleteFunc(slices.Clone(poses), func(p *pb.Pose) bool {
			at := p.GetHeader().GetMediaTime().AsDuration()
			return at > answer[0].End-100*time.Millisecond && at < answer[1].Start
		})
		if got := shown(s.read(t, gapped)); !slices.Equal(got, words) {
			t.Errorf("read %v", got)
		}
	})
}

func TestReadsTheLettersOfAnUnseenSigner(t *testing.T) {
	clips, _ := filepath.Glob(filepath.Join(testkit.SharedData(t), "letters", "asphyxia", "*.mp4"))
	s := load(t)
	var misread, misshown []string
	for _, clip := range clips {
		letter, readings := strings.TrimSuffix(filepath.Base(clip), ".mp4"), s.read(t, s.track(t, clip))
		if got := strings.Join(finals(readings, 0), ""); got != letter {
			misread = append(misread, letter+" as "+got)
		}
		if got := strings.Join(shown(readings), ""); got != letter && got != "" {
			misshown = append(misshown, letter+" as "+got)
		}
	}
	if len(clips)-len(misread) < 19 || len(misshown) > 2 {
		t.Errorf("of %d clips it misread %v, and would show %v", len(clips), misread, misshown)
	}
}

func TestBadPackIsRefused(t *testing.T) {
	runtime := testkit.Runtime(t)
	for cause, change := range map[string]map[string]any{
		"format 2":         {"format": 2},
		"damaged":          {"sha256": "00"},
		"do not fit":       {"alphabet": "ABC"},
		"lookahead_frames": {"lookahead_frames": 11},
		"frame_rate":       {"frame_rate": 0},
	} {
		if _, err := loadChanged(t, runtime, change); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gives %v, want %q", change, err, cause)
		}
	}
}

func TestTheAlphabetComesFromThePack(t *testing.T) {
	s := load(t)
	var err error
	s.letters, err = loadChanged(t, testkit.Runtime(t), map[string]any{"alphabet": "0123456789KLMNOPQRSTUVWXYZ"})
	if err != nil {
		t.Fatal(err)
	}
	path, _ := drawn(t, "BAD")
	if got := shown(s.read(t, s.track(t, path))); !slices.Equal(got, []string{"103"}) {
		t.Errorf("read %v", got)
	}
}

func loadChanged(t *testing.T, runtime *inference.Runtime, change map[string]any) (*fsdetect.Model, error) {
	t.Helper()
	text, manifestErr := fs.ReadFile(models.Fingerspelling(), "manifest.json")
	graph, graphErr := fs.ReadFile(models.Fingerspelling(), "model.onnx")
	var manifest map[string]any
	if err := errors.Join(manifestErr, graphErr, json.Unmarshal(text, &manifest)); err != nil {
		t.Fatal(err)
	}
	for key, value := range change {
		manifest[key] = value
	}
	text, _ = json.Marshal(manifest)
	return fsdetect.LoadModel(runtime, fstest.MapFS{"manifest.json": {Data: text}, "model.onnx": {Data: graph}})
}

// BenchmarkRead gives the cost of one pose, beside that of tracking the frame that it came from.
func BenchmarkRead(b *testing.B) {
	s := load(b)
	path, _ := drawn(b, "SYDNEY", "PERTH", "DARWIN", "HOBART")
	started := time.Now()
	poses := s.track(b, path)
	tracking := time.Since(started)
	for b.Loop() {
		reader := fsdetect.New(s.letters)
		for _, p := range poses {
			if _, err := reader.Read(p); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(poses)), "ms/pose")
	b.ReportMetric(tracking.Seconds()*1000/float64(len(poses)), "tracker-ms/frame")
}
