package translator

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

// A look is how a synthetic face is held.
type look struct {
	signer uint32
	// The brows' height as a share of the width across the eyes, and the head's pitch in radians.
	brows, pitch float64
}

func (l look) at(at time.Duration) *pb.Pose {
	const width, aspect = 0.1, 16.0 / 9
	face := make([]float32, pose.FacePoints*pose.Stride)
	put := func(point int, x, up float64) {
		copy(face[point*pose.Stride:], []float32{
			float32(0.5 + width*x), float32(0.3 - aspect*width*up*math.Cos(l.pitch)), float32(width * up * math.Sin(l.pitch)), 1,
		})
	}
	jitter := 0.004 * math.Sin(at.Seconds()*37)
	for i := range pose.LeftBrow {
		put(pose.RightBrow+i, -0.5+0.1*float64(i), l.brows+jitter)
		put(pose.LeftBrow+i, 0.5-0.1*float64(i), l.brows+jitter)
	}
	put(pose.RightEyelids, -0.5, 0)
	put(pose.LeftEyelids, 0.5, 0)
	put(pose.RightEyelids+3, -0.2, 0)
	put(pose.LeftEyelids+3, 0.2, 0)
	return &pb.Pose{Header: &pb.Header{MediaTime: durationpb.New(at)}, Width: 1280, Height: 720, Signer: &pb.Person{Id: l.signer}, Face: face}
}

func TestBrows(t *testing.T) {
	usual, raised, frown := look{1, 0.28, 0}, look{1, 0.34, 0}, look{1, 0.23, 0}
	bowed, another := look{1, 0.28, 0.6}, look{2, 0.34, 0}
	// Each look lasts a second, and the sentence takes the last three.
	for name, c := range map[string]struct {
		looks []look
		want  bool
	}{
		"at rest":                    {[]look{usual, usual, usual}, false},
		"a question":                 {[]look{usual, raised, raised}, true},
		"a question with a nod":      {[]look{usual, raised, {1, 0.34, 0.6}}, true},
		"raised all through":         {[]look{usual, usual, usual, raised, raised, raised}, true},
		"a topic":                    {[]look{usual, raised, usual, usual}, false},
		"the head comes up":          {[]look{bowed, bowed, usual, usual}, false},
		"after a frown":              {[]look{usual, usual, usual, frown, usual, usual}, false},
		"a signer with high brows":   {[]look{usual, usual, usual, another, another, another}, false},
		"nothing to compare it with": {[]look{raised}, false},
	} {
		var brows Brows
		end := time.Duration(len(c.looks)) * time.Second
		for at := time.Duration(0); at < end; at += 40 * ms {
			brows.Add(c.looks[at/time.Second].at(at.Truncate(160 * ms)))
			brows.Add(&pb.Pose{})
		}
		require.Equal(t, c.want, brows.Raised(end-3*time.Second, end, never), name)
	}
}

func TestBrowsKeepLittle(t *testing.T) {
	var brows Brows
	for at := time.Duration(0); at < 5*time.Minute; at += 160 * ms {
		brows.Add(look{1, 0.28, 0}.at(at))
	}
	require.Len(t, brows.heights, maxBrowHeights)
}

// BenchmarkBrows counts the clips with raised brows among the pose tables under SIGNWIRE_TEST_POSES: each taken alone,
// and each after the clips before it in its folder.
func BenchmarkBrows(b *testing.B) {
	root := os.Getenv("SIGNWIRE_TEST_POSES")
	if root == "" {
		b.Skip("skipped: SIGNWIRE_TEST_POSES names no folder of pose tables")
	}
	for b.Loop() {
		counts := map[string]float64{}
		var running Brows
		var folder string
		var offset time.Duration
		require.NoError(b, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".npy") {
				return err
			}
			poses, err := pose.ReadTableFile(path)
			if err != nil || len(poses) == 0 {
				return err
			}
			if filepath.Dir(path) != folder {
				folder, running = filepath.Dir(path), Brows{}
			}
			var alone Brows
			from, to := time.Duration(math.MaxInt32)*ms, offset
			for _, p := range poses {
				offset += 40 * ms
				p.Header.MediaTime, p.Signer = durationpb.New(offset), nil
				alone.Add(p)
				running.Add(p)
				if p.GetActive() {
					from, to = min(from, offset), offset
				}
			}
			for name, counted := range map[string]bool{"clips": true, "alone": alone.Raised(from, to, never), "running": running.Raised(from, to, never)} {
				if counted {
					counts[name]++
				}
			}
			return nil
		}))
		for name, count := range counts {
			b.ReportMetric(count, name)
		}
	}
}
