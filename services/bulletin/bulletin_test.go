package bulletin

import (
	"context"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signwire/internal/video"
)

func performed(t require.TestingT, sentences ...string) ([]pose, []Word) {
	shots, answer, err := Plain(sentences...).perform()
	require.NoError(t, err)
	return shots[0].poses, answer
}

func TestRenderWrites720p25ThatCoversItsAnswer(t *testing.T) {
	path := filepath.Join(t.TempDir(), "-a: b.mp4")
	answer, err := Plain(" hi ").Render(t.Context(), path)
	require.NoError(t, err)
	require.Equal(t, []Word{{Letters: "HI", Start: time.Second, End: 1920 * time.Millisecond}}, answer)

	file, err := video.OpenFile(t.Context(), path)
	require.NoError(t, err)
	defer func() { require.NoError(t, file.Close()) }()
	poses, _ := performed(t, "HI")
	for i := range poses {
		frame, err := file.Next()
		require.NoError(t, err)
		require.Equal(t, image.Rect(0, 0, 1280, 720), frame.Image.Rect)
		require.Equal(t, time.Duration(i)*40*time.Millisecond, frame.Time)
	}
	_, err = file.Next()
	require.ErrorIs(t, err, io.EOF)
}

func TestRenderNamesWhatItCannotSpell(t *testing.T) {
	for words, cause := range map[string]string{
		" ":                        "no word",
		"R2D2":                     `'2' in "R2D2"`,
		"café":                     `'é'`,
		"ſ":                        `'ſ'`, // Its upper case is S.
		strings.Repeat("AB ", 501): "at most 1000 letters",
	} {
		_, err := Plain(words).Render(t.Context(), filepath.Join(t.TempDir(), "out.mp4"))
		require.ErrorContains(t, err, cause)
	}
}

func TestTextThatDoesNotFitIsRefused(t *testing.T) {
	for _, story := range []Story{{Headline: strings.Repeat("Long news ", 9)}, {Name: strings.Repeat("W", 20)}} {
		story.Sentences = []string{"A"}
		_, err := Script{story}.Render(t.Context(), filepath.Join(t.TempDir(), "out.mp4"))
		require.ErrorContains(t, err, "no room for")
	}
}

func TestOnlyALowerCaseWordWithASignIsSigned(t *testing.T) {
	_, answer := performed(t, "perth love", "LOVE Love")
	for i := range answer {
		answer[i].Start, answer[i].End = 0, 0
	}
	require.Equal(t, []Word{
		{Letters: "PERTH"}, {Gloss: "love"}, {Letters: "LOVE", Sentence: 1}, {Letters: "LOVE", Sentence: 1},
	}, answer)
}

func TestEverySignStaysInThePictureAndMovesSmoothly(t *testing.T) {
	known, err := signs()
	require.NoError(t, err)
	require.NotEmpty(t, known)
	for gloss, stroke := range known {
		require.InDelta(t, 1, frameTime(len(stroke)).Seconds(), 0.4, gloss)
		for i, p := range stroke {
			for j, at := range p.dominant.joints() {
				require.True(t, around(at, 0).In(image.Rect(panelEdge, 0, width, height)), gloss)
				require.Less(t, at.sub(stroke[max(0, i-1)].dominant.at(joint(j))).length(), 1.0, gloss)
			}
		}
	}
}

func TestAFailedRenderLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out.mp4")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Plain("A").Render(ctx, path)
	require.ErrorIs(t, err, context.Canceled)

	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, left, 1)
	info, err := left[0].Info()
	require.NoError(t, err)
	require.EqualValues(t, len("old"), info.Size())

	_, err = Plain("A").Render(t.Context(), dir)
	require.ErrorContains(t, err, "not a regular file")
	_, err = Plain("A").Render(t.Context(), filepath.Join(dir, "missing", "out.mp4"))
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestCachedDrawsOnce(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	first, err := Plain("a").Cached(t.Context())
	require.NoError(t, err)

	t.Setenv("PATH", "") // Without ffmpeg, only the cache can answer.
	second, err := Plain("a").Cached(t.Context())
	require.NoError(t, err)
	require.Equal(t, first, second)
	for _, other := range []Script{Plain("b"), {{Headline: "Other news", Sentences: []string{"a"}}}} {
		_, err = other.Cached(t.Context())
		require.ErrorContains(t, err, "ffmpeg")
	}
}

func TestAnyWordsAreSpelledAtAboutTwoLettersASecond(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[A-Z]{3,12}`), 1, 3).Draw(t, "words")
		poses, answer := performed(t, words...)
		require.Equal(t, rest(), poses[0])
		require.Equal(t, rest(), poses[len(poses)-1])
		for i, word := range answer {
			require.Equal(t, words[i], word.Letters)
			require.InDelta(t, 2, float64(len(word.Letters))/(word.End-word.Start).Seconds(), 0.6)
		}
	})
}

func TestADoubledLetterIsMadeTwice(t *testing.T) {
	for letter, stroke := range alphabet() {
		poses, _ := performed(t, string([]rune{letter, letter}))
		landings := slices.DeleteFunc(slices.Compact(poses), func(p pose) bool { return p != stroke[0] })
		require.Len(t, landings, 2, "%c", letter)
	}
}

func TestRedrawingWhatMovedEqualsDrawingAfresh(t *testing.T) {
	used, fresh := newStudio(), newStudio()
	require.NoError(t, used.show(Story{Headline: "The first story", Name: "Its reporter"}))
	poses, _ := performed(t, "HKC")
	for _, p := range poses {
		used.draw(p)
	}
	for _, s := range []*studio{used, fresh} {
		require.NoError(t, s.show(Story{Headline: "Next"}))
	}
	used.draw(alphabet()['W'][0])
	last := alphabet()['B'][0]
	want, got := fresh.draw(last), used.draw(last)
	require.True(t, slices.Equal(want.Y, got.Y) && slices.Equal(want.Cb, got.Cb) && slices.Equal(want.Cr, got.Cr))
}
