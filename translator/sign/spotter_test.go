package sign

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/models"
	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
	"signwire/translator/dictionary"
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
	encoder := load(tb)
	return encoder, Options{Taught: learnt(encoder, folder)}
}

func learnt(encoder *Encoder, folder *dictionary.Folder) *Taught {
	taught := NewTaught(encoder, folder)
	taught.Refresh(context.Background())
	return taught
}

// spot reads poses to their end, and holds every answer to what Spotted promises.
func spot(t *testing.T, spotter *Spotter, poses []*pb.Pose) (stretches []Stretch) {
	t.Helper()
	var readUntil, lastEnd time.Duration
	take := func(spotted Spotted, err error) {
		require.NoError(t, err)
		for _, stretch := range spotted.Stretches {
			require.True(t, stretch.Start >= readUntil || stretch.End > readUntil+Reach, "it comes after it was due")
			require.GreaterOrEqual(t, stretch.End, max(lastEnd, stretch.Start+shortestSign))
			require.GreaterOrEqual(t, stretch.Score, stretch.Floor)
			lastEnd = stretch.End
			total, last := 0.0, 1.0
			for _, choice := range stretch.Choices {
				require.NotEmpty(t, choice.Keywords[0])
				require.LessOrEqual(t, choice.Share, last)
				total, last = total+choice.Share, choice.Share
			}
			require.Less(t, total, 1.0)
		}
		require.GreaterOrEqual(t, spotted.ReadUntil, readUntil)
		readUntil, stretches = spotted.ReadUntil, append(stretches, spotted.Stretches...)
	}
	for _, p := range poses {
		take(spotter.Read(p))
	}
	take(spotter.Flush())
	return stretches
}

// clearest gives the best stretch, the best that does not overlap it, and so on, in order of time. It keeps those
// that are clearly one sign.
func clearest(stretches []Stretch) (picked []Stretch) {
	for left := slices.Clone(stretches); len(left) > 0; {
		best := slices.MaxFunc(left, func(a, b Stretch) int { return cmp.Compare(a.Score, b.Score) })
		left = slices.DeleteFunc(left, func(s Stretch) bool { return s.Start < best.End && best.Start < s.End })
		if best.Choices[0].Share > 0.8 {
			picked = append(picked, best)
		}
	}
	slices.SortFunc(picked, func(a, b Stretch) int { return cmp.Compare(a.Start, b.Start) })
	return picked
}

// shown gives the glosses of the clearest stretches, without repeats.
func shown(stretches []Stretch) (glosses []string) {
	for _, stretch := range clearest(stretches) {
		glosses = append(glosses, stretch.Choices[0].Keywords[0])
	}
	return slices.Compact(glosses)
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
			require.Equal(t, Auslan, clearest(signs)[0].Choices[0].Language)
		})
	}
}

func TestRunningSignsComeInOrderAndInTheirPlaces(t *testing.T) {
	encoder, options := taught(t)
	signs := spot(t, NewSpotter(encoder, options), studio().film(salute(), grind(), salute()))
	require.Equal(t, []string{"salute", "grind", "salute"}, shown(signs))
	for _, sign := range clearest(signs) {
		second := (sign.Start + sign.End) / 2 / time.Second
		require.Equal(t, []string{"salute", "grind", "salute"}[second], sign.Choices[0].Keywords[0])
	}
}

func TestAHoldIsNoFurtherSign(t *testing.T) {
	poses := studio().film(salute(), salute(), salute())
	for i, p := range poses[25:] {
		p.RightHand, p.Still = poses[24].GetRightHand(), durationpb.New(time.Duration(i)*40*time.Millisecond)
	}
	stretches := spot(t, NewSpotter(load(t), Options{}), poses)
	require.LessOrEqual(t, stretches[len(stretches)-1].End, time.Second+longestHold+100*time.Millisecond)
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
		require.Empty(t, spotted.Stretches)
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
		require.LessOrEqual(t, timeOf(p)-spotted.ReadUntil, Reach+500*time.Millisecond)
	}
}

func TestALanguageIsPreferredOrLeftOut(t *testing.T) {
	encoder, folder := load(t), emptyFolder(t)
	teach(t, folder, "salute", BSL, salute())
	poses := studio().film(salute(), grind())
	require.Contains(t, shown(spot(t, NewSpotter(encoder, Options{Taught: learnt(encoder, folder)}), poses)), "salute")
	signs := spot(t, NewSpotter(encoder, Options{Taught: learnt(encoder, folder), Languages: []string{Auslan}}), poses)
	require.NotEmpty(t, signs)
	for _, sign := range signs {
		require.Equal(t, Auslan, sign.Choices[0].Language)
	}
	require.Empty(t, spot(t, NewSpotter(encoder, Options{Languages: []string{"nzsl"}}), poses))

	twins := []entry{example("lorry", BSL), example("truck", Auslan)}
	require.Equal(t, []string{"truck", "lorry"}, choices(twins, []string{Auslan, BSL}, 0.8, 0.8))
	require.Equal(t, []string{"lorry", "truck"}, choices(twins, []string{BSL, Auslan}, 0.8, 0.8))
}

func example(gloss, language string, embedding ...float32) entry {
	return entry{sign: gloss, keywords: []string{gloss}, language: language, embedding: embedding}
}

// choices gives the glosses of a stretch that has some similarities to the entries.
func choices(entries []entry, languages []string, similarities ...float32) (glosses []string) {
	for _, each := range bestOfEachSign(newIndex(entries, languages).nearest(similarities, 1, 1)) {
		glosses = append(glosses, each.keywords[0])
	}
	return glosses
}

func TestASignIsOneChoiceWhateverItsExamples(t *testing.T) {
	entries := []entry{example("age", Auslan), example("rain", Auslan), example("age", BSL)}
	require.Equal(t, []string{"age", "rain"}, choices(entries, []string{Auslan, BSL}, 0.9, 0.3, 0.9))
}

func TestATaughtGlossReplacesTheDefaultOnesOfThatSign(t *testing.T) {
	entries := []entry{example("why", Auslan, 1, 0), example("rain", Auslan, 0, 1), example("how come", Auslan, 1, 0)}
	entries[2].taught = true
	require.Equal(t, []string{"how come", "rain"}, choices(entries, []string{Auslan}, 0.9, 0.1, 0.9))
}

func TestARunningSpotterLearnsAndForgets(t *testing.T) {
	folder := emptyFolder(t)
	encoder := load(t)
	taught := learnt(encoder, folder)
	spotter := NewSpotter(encoder, Options{Taught: taught})
	var clock time.Duration
	sees := func() bool {
		require.Zero(t, taught.Refresh(t.Context()))
		var signs []Stretch
		for _, p := range studio().film(rest(2*time.Second), salute(), rest(time.Second)) {
			clock += 40 * time.Millisecond
			p.Header.MediaTime = durationpb.New(clock)
			spotted, err := spotter.Read(p)
			require.NoError(t, err)
			signs = append(signs, spotted.Stretches...)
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
		_, err := encoder.Embed(&pb.SignExample{Poses: poses})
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
