package sign

import (
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/dictionary"
	"signwire/internal/testkit"
	"signwire/models"
	pb "signwire/proto/signwire/v1"
)

func load(tb testing.TB) *Encoder {
	tb.Helper()
	encoder, err := LoadEncoder(testkit.Runtime(tb), models.Signs())
	require.NoError(tb, err)
	return encoder
}

func emptyFolder(tb testing.TB) *dictionary.Folder {
	tb.Helper()
	folder, err := dictionary.Open(tb.TempDir(), slog.New(slog.DiscardHandler))
	require.NoError(tb, err)
	return folder
}

func teach(tb testing.TB, folder *dictionary.Folder, gloss, language string, sign movement) {
	tb.Helper()
	_, err := folder.Add(&pb.SignExample{Gloss: gloss, Language: language, Poses: studio().film(rest(time.Second), sign, rest(time.Second))})
	require.NoError(tb, err)
}

// taught loads the default pack, beside a dictionary of the two made-up signs.
func taught(tb testing.TB) (*Encoder, Options) {
	tb.Helper()
	folder := emptyFolder(tb)
	teach(tb, folder, "salute", Auslan, salute())
	teach(tb, folder, "grind", Auslan, grind())
	return load(tb), Options{Dictionary: folder}
}

// spot reads poses to their end, and holds every answer to what Spotted promises.
func spot(t *testing.T, spotter *Spotter, poses []*pb.Pose) (signs []*pb.Sign) {
	t.Helper()
	var readUntil, lastEnd time.Duration
	take := func(spotted Spotted, err error) {
		require.NoError(t, err)
		for _, sign := range spotted.Signs {
			require.GreaterOrEqual(t, sign.GetStart().AsDuration(), max(readUntil, lastEnd))
			lastEnd = sign.GetEnd().AsDuration()
			require.Greater(t, lastEnd, sign.GetStart().AsDuration())
			require.Equal(t, sign.GetGloss(), sign.GetCandidates()[0].GetGloss())
			glosses, total, last := map[string]bool{}, float32(0), sign.GetConfidence()
			for _, candidate := range sign.GetCandidates() {
				require.LessOrEqual(t, candidate.GetScore(), last)
				glosses[candidate.GetGloss()], total, last = true, total+candidate.GetScore(), candidate.GetScore()
			}
			require.Len(t, glosses, mostCandidates)
			require.NotContains(t, glosses, "")
			require.LessOrEqual(t, total, float32(1.0001))
		}
		require.GreaterOrEqual(t, spotted.ReadUntil, readUntil)
		readUntil, signs = spotted.ReadUntil, append(signs, spotted.Signs...)
	}
	for _, p := range poses {
		take(spotter.Read(p))
	}
	take(spotter.Flush())
	return signs
}

func shown(signs []*pb.Sign) (glosses []string) {
	for _, sign := range signs {
		if sign.GetConfidence() >= shownFrom {
			glosses = append(glosses, sign.GetGloss())
		}
	}
	return glosses
}

func TestAClipOfOneSignGivesOneSign(t *testing.T) {
	encoder, options := taught(t)
	whole := []movement{rest(time.Second), salute(), rest(time.Second)}
	slow := salute()
	slow.length = 1400 * time.Millisecond
	for name, poses := range map[string][]*pb.Pose{
		"from rest to rest":         studio().film(whole...),
		"cut mid-motion":            studio().film(salute())[4:21],
		"with the other hand":       mirrored(studio().film(whole...)),
		"slower":                    studio().film(slow),
		"small, upright, at 30 fps": camera{360, 640, 30, 0.1}.film(whole...),
		"at 15 fps":                 camera{720, 576, 15, 0.3}.film(whole...),
		"repeated":                  studio().film(salute(), salute(), salute(), salute(), salute()),
		"repeated after a breath":   studio().film(salute(), rest(400*time.Millisecond), salute()),
	} {
		t.Run(name, func(t *testing.T) {
			signs := spot(t, NewSpotter(encoder, options), poses)
			require.Equal(t, []string{"salute"}, shown(signs))
			require.Len(t, signs, 1)
			require.Equal(t, Auslan, signs[0].GetLanguage())
			require.False(t, signs[0].GetHeadshake())
		})
	}
}

func TestRunningSignsComeInOrderAndInTheirPlaces(t *testing.T) {
	encoder, options := taught(t)
	signs := spot(t, NewSpotter(encoder, options), studio().film(salute(), grind(), salute(), rest(2*time.Second), salute()))
	require.Equal(t, []string{"salute", "grind", "salute", "salute"}, shown(signs))
	signs = slices.DeleteFunc(signs, func(s *pb.Sign) bool { return s.GetConfidence() < shownFrom })
	for i, middle := range []float64{0.5, 1.5, 2.5, 5.5} {
		require.InDelta(t, middle, (signs[i].GetStart().AsDuration()+signs[i].GetEnd().AsDuration()).Seconds()/2, 0.4)
	}
}

func TestASignIsGivenSoonAfterItEnds(t *testing.T) {
	encoder, options := taught(t)
	for _, after := range []movement{rest(time.Second), grind()} {
		spotter := NewSpotter(encoder, options)
		var signs []*pb.Sign
		for _, p := range studio().film(salute(), after)[:45] {
			spotted, err := spotter.Read(p)
			require.NoError(t, err)
			signs = append(signs, spotted.Signs...)
		}
		require.Equal(t, []string{"salute"}, shown(signs))
	}
}

func TestRestGivesNothingAndHoldsNothingUp(t *testing.T) {
	spotter := NewSpotter(load(t), Options{})
	poses := studio().film(rest(4 * time.Second))
	for i, p := range poses {
		if i >= 75 {
			p.Signer = nil
		}
		spotted, err := spotter.Read(p)
		require.NoError(t, err)
		require.Empty(t, spotted.Signs)
		require.LessOrEqual(t, timeOf(p)-spotted.ReadUntil, 400*time.Millisecond)
		for _, feature := range spotted.Features {
			require.Equal(t, make([]float32, spotter.encoder.FeatureSize()), feature.Values)
		}
	}
}

func TestASignerWhoNeverPausesIsKeptUpWith(t *testing.T) {
	spotter := NewSpotter(load(t), Options{})
	wander := movement{20 * time.Second, func(share float64) posture {
		wave := func(speed float64) float64 { return 0.5 + 0.5*math.Sin(speed*share) }
		return posture{right: &handPosture{wave(70) - 0.7, wave(47) - 0.5, wave(31), [5]float64{wave(53), wave(29), wave(41), wave(19), wave(59)}}}
	}}
	for _, p := range studio().film(wander) {
		spotted, err := spotter.Read(p)
		require.NoError(t, err)
		require.LessOrEqual(t, timeOf(p)-spotted.ReadUntil, longestWait+500*time.Millisecond)
	}
}

func TestALanguageIsPreferredOrLeftOut(t *testing.T) {
	encoder, folder := load(t), emptyFolder(t)
	teach(t, folder, "salute", BSL, salute())
	poses := studio().film(salute(), grind())
	require.Contains(t, shown(spot(t, NewSpotter(encoder, Options{Dictionary: folder}), poses)), "salute")
	signs := spot(t, NewSpotter(encoder, Options{Dictionary: folder, Languages: []string{Auslan}}), poses)
	require.NotEmpty(t, signs)
	for _, sign := range signs {
		require.Equal(t, Auslan, sign.GetLanguage())
	}
	require.Empty(t, spot(t, NewSpotter(encoder, Options{Languages: []string{"nzsl"}}), poses))

	twins := []entry{{gloss: "lorry", language: BSL}, {gloss: "truck", language: Auslan}}
	for first, languages := range map[string][]string{"truck": {Auslan, BSL}, "lorry": {BSL, Auslan}} {
		candidates, _ := newIndex(twins, languages).nearest([]float32{0.8, 0.8})
		require.Equal(t, first, candidates[0].gloss)
	}
}

func TestATaughtGlossReplacesTheDefaultOnesOfThatSign(t *testing.T) {
	one, other := []float32{1, 0}, []float32{0, 1}
	entries := []entry{
		{gloss: "why", language: Auslan, embedding: one},
		{gloss: "rain", language: Auslan, embedding: other},
		{gloss: "how come", language: Auslan, embedding: one, taught: true},
	}
	candidates, _ := newIndex(entries, []string{Auslan}).nearest([]float32{0.9, 0.1, 0.9})
	require.Equal(t, []entry{entries[2], entries[1]}, candidates)
}

func TestARunningSpotterLearnsAndForgets(t *testing.T) {
	folder := emptyFolder(t)
	spotter := NewSpotter(load(t), Options{Dictionary: folder})
	var clock time.Duration
	sees := func() bool {
		var signs []*pb.Sign
		for _, p := range studio().film(rest(2*time.Second), salute(), rest(time.Second)) {
			clock += 40 * time.Millisecond
			p.Header.MediaTime = durationpb.New(clock)
			spotted, err := spotter.Read(p)
			require.NoError(t, err)
			signs = append(signs, spotted.Signs...)
		}
		return slices.Contains(shown(signs), "salute")
	}
	require.False(t, sees())
	require.NoError(t, os.WriteFile(filepath.Join(folder.Dir(), "a.sign"), []byte("damaged"), 0o600))
	teach(t, folder, "grind", Auslan, grind())
	teach(t, folder, "salute", Auslan, salute())
	require.True(t, sees())
	require.ErrorContains(t, folder.Err(), "a.sign")
	require.NoError(t, folder.Remove(folder.Names()[1]))
	require.False(t, sees())
}

func TestBadPosesSpoilNothingThatFollows(t *testing.T) {
	encoder, options := taught(t)
	for name, spoil := range map[string]func(*pb.Pose){
		"not a number":   func(p *pb.Pose) { p.RightHand[5] = float32(math.NaN()); p.Face[42] = float32(math.NaN()) },
		"infinite":       func(p *pb.Pose) { p.Body[0] = float32(math.Inf(1)) },
		"a short hand":   func(p *pb.Pose) { p.RightHand = p.RightHand[:7] },
		"no body":        func(p *pb.Pose) { p.Body = nil },
		"no picture":     func(p *pb.Pose) { p.Width, p.Height = 0, 0 },
		"out of order":   func(p *pb.Pose) { p.Header = nil },
		"another signer": func(p *pb.Pose) { p.Signer.Id = 2 },
	} {
		t.Run(name, func(t *testing.T) {
			poses := studio().film(grind(), rest(time.Second), salute())
			for _, p := range poses[5:20] {
				spoil(p)
			}
			require.Contains(t, shown(spot(t, NewSpotter(encoder, options), poses)), "salute")
		})
	}
}

func TestAClipWithoutSigningHasNoEmbedding(t *testing.T) {
	encoder := load(t)
	for _, poses := range [][]*pb.Pose{nil, studio().film(rest(time.Second)), studio().film(salute())[:2]} {
		_, err := encoder.Embed(poses)
		require.ErrorIs(t, err, ErrNoSigning)
	}
}

// BenchmarkSpotter reads one frame of unbroken signing, against the default dictionary.
func BenchmarkSpotter(b *testing.B) {
	spotter := NewSpotter(load(b), Options{})
	poses := studio().film(salute(), grind())
	for i := 0; b.Loop(); i++ {
		p := poses[i%len(poses)]
		p.Header.MediaTime = durationpb.New(time.Duration(i) * 40 * time.Millisecond)
		if _, err := spotter.Read(p); err != nil {
			b.Fatal(err)
		}
	}
}
