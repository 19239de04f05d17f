package scene

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/inference"
	"signwire/test/testkit"
	"signwire/translator/scene/internal/ocr"
)

func newWatcher(t *testing.T) *Watcher { return NewWatcher(NewModels(testkit.Runtime(t))) }

func TestOneBackdropGivesItsHeadline(t *testing.T) {
	scene := readAt(t, newWatcher(t), 7, paint(t, headline("Floods close the roads to Echuca"), text("17:26 TAS", 1100, 690, 24))).Scene
	require.Equal(t, []string{"floods", "close", "roads", "echuca"}, scene.GetWords())
	require.Equal(t, []string{"Floods close the roads to Echuca"}, scene.GetPhrases())
	require.Equal(t, 7*time.Second, scene.GetHeader().GetMediaTime().AsDuration())
	require.Greater(t, scene.GetConfidence(), float32(minConfidence))
	require.Nil(t, scene.GetStoryStart())
}

func TestANewHeadlineTakesTheOldWordsAndTheLogoWithIt(t *testing.T) {
	w, logo := newWatcher(t), text("METRO NEWS", 500, 70, 32)
	first := paint(t, logo, headline("Floods close roads"))
	require.Contains(t, readAt(t, w, 0, first).Scene.GetWords(), "floods")
	require.Nil(t, readAt(t, w, 1, first).Scene)
	require.Contains(t, readAt(t, w, 5, first).Scene.GetWords(), "floods", "an unchanged scene is repeated")

	scene := readAt(t, w, 6, paint(t, logo, headline("Nurses vote to strike"))).Scene
	require.Equal(t, []string{"nurses", "vote", "strike"}, scene.GetWords())
	require.Equal(t, 6*time.Second, scene.GetStoryStart().AsDuration())

	scene = readAt(t, w, 60, paint(t, logo)).Scene
	require.NotNil(t, scene, "the end of the words is sent too")
	require.Empty(t, scene.GetWords())
}

func TestAMovingOutlineIsNotSearchedForText(t *testing.T) {
	w := newWatcher(t)
	w.models.detector.get = func() (*ocr.Detector, error) { return nil, errors.New("the detector ran") }
	for second := range 3 {
		trunk, elbow := image.Rect(500, 400, 700, 720), image.Rect(420, 400, 470, 560).Add(image.Pt(9*second, 0))
		readAt(t, w, second, paint(t, block(trunk, color.White), block(elbow, color.White)))
	}
}

func TestAShortWordIsReadAtAnySize(t *testing.T) {
	for _, size := range []float64{20, 48, 160} {
		scene := readAt(t, newWatcher(t), 0, paint(t, text("OIL", 300, 400, size))).Scene
		require.Equal(t, []string{"oil"}, scene.GetWords(), size)
	}
}

func TestOnlyWhatChangesIsReadAgain(t *testing.T) {
	w, standing := newWatcher(t), headline("Floods close roads")
	readAt(t, w, 0, paint(t, standing, footage(1), mask(900, 1200)))
	w.page.lines[0].text = "not read again"
	scene := readAt(t, w, 1, paint(t, standing, footage(2), mask(860, 1180), text("Maria Kovac", 60, 520, 36))).Scene
	require.Subset(t, scene.GetPhrases(), []string{"not read again", "Maria Kovac"})

	w.models.detector.get = func() (*ocr.Detector, error) { return nil, errors.New("the detector ran") }
	readAt(t, w, 2, paint(t, standing, footage(2), mask(900, 1250), text("Maria Kovac", 60, 520, 36)))
}

func TestALineThatGrowsIsReadWhole(t *testing.T) {
	w := newWatcher(t)
	readAt(t, w, 0, paint(t, headline("Floods close")))
	require.Contains(t, readAt(t, w, 1, paint(t, headline("Floods close roads"))).Scene.GetPhrases(), "Floods close roads")
}

func TestAWordThatIsCutOffIsLeftOut(t *testing.T) {
	w := newWatcher(t)
	line := text("Emergency crews reach Mooroopna", -70, 600, 40)
	require.Equal(t, []string{"crews", "reach"}, readAt(t, w, 0, paint(t, line, mask(500, 900))).Scene.GetWords())
	require.Contains(t, readAt(t, w, 1, paint(t, line, mask(800, 1200))).Scene.GetWords(), "mooroopna")
}

func TestShotsAreDescribedWhenTheyChangeAndAreWorthIt(t *testing.T) {
	picked := func(frame func(second int) []layer) (seconds []int) {
		var picker shotPicker
		for _, second := range []int{0, 2, 3, 10, 17, 18, 40} {
			decoded, err := decodeBackdrop(paint(t, frame(second)...))
			require.NoError(t, err)
			if shot := picker.pick(time.Duration(second)*time.Second, newPicture(decoded), nil); shot != nil {
				require.True(t, shot.subject.Bounds().In(image.Rect(0, 90, 660, 460)), shot.subject.Bounds())
				seconds = append(seconds, second)
			}
		}
		return seconds
	}
	require.Equal(t, []int{3, 18}, picked(func(second int) []layer {
		return []layer{footage(uint64(min(second, 10))), mask(900, 1200)}
	}))
	require.Empty(t, picked(func(second int) []layer { return []layer{footage(1), mask(900+second, 1200)} }), "the signer's room")
	require.Empty(t, picked(func(second int) []layer { return []layer{footage(uint64(second)), mask(450, 1250)} }), "a close-up")
	require.Empty(t, picked(func(second int) []layer {
		return []layer{block(image.Rect(0, 0, 1280, 720), color.Gray{Y: uint8(5 * second)})}
	}), "a bare wall")
}

func TestAPictureIsDescribedInStepsThatCanBeStopped(t *testing.T) {
	w := newWatcher(t)
	red, err := decodeBackdrop(paint(t, block(image.Rect(0, 0, 1280, 720), color.White), block(image.Rect(400, 160, 880, 560), color.RGBA{220, 0, 0, 255})))
	require.NoError(t, err)
	shot := &Shot{picture: newPicture(red), subject: red}

	busy, steps := errors.New("busy"), 0
	_, err = w.models.Describe(t.Context(), shot, func() error {
		steps++
		if steps == 3 {
			return busy
		}
		return nil
	})
	require.ErrorIs(t, err, busy)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err = w.models.Describe(stopped, shot, nil)
	require.ErrorIs(t, err, context.Canceled)

	description, err := w.models.Describe(t.Context(), shot, nil)
	require.NoError(t, err)
	scene := w.Add(description)
	require.Contains(t, scene.GetWords(), "red", description.text)
	require.Equal(t, scene.GetWords(), scene.GetPhrases())
}

func TestADescriptionLastsAsLongAsItsShotAndItsStory(t *testing.T) {
	w := newWatcher(t)
	flood := paint(t, footage(1), headline("Floods close roads"))
	readAt(t, w, 0, flood)
	description := Description{shot: readAt(t, w, 3, flood).Shot, text: "a muddy river.", confidence: 0.5}
	require.Equal(t, []string{"floods", "close", "roads", "muddy", "river"}, w.Add(description).GetWords())
	for second := 15; second <= 60; second += 15 {
		require.Contains(t, readAt(t, w, second, flood).Scene.GetWords(), "river")
	}
	require.NotContains(t, readAt(t, w, 61, paint(t, footage(1), headline("Nurses vote to strike"))).Scene.GetWords(), "river")
	require.Nil(t, w.Add(description), "it came too late")
}

// modelsWith gives models whose assets hold only some files: copies of the real ones, or the text given.
func modelsWith(t *testing.T, files map[string]string) *Models {
	t.Helper()
	assets := t.TempDir()
	files["libonnxruntime.so"] = ""
	for name, content := range files {
		path := filepath.Join(assets, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if content == "" {
			require.NoError(t, os.Symlink(filepath.Join(testkit.Assets(t), name), path))
		} else {
			require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		}
	}
	runtime, err := inference.Open(assets, inference.CPU, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, runtime.Close()) })
	return NewModels(runtime)
}

func TestAMissingOrBrokenModelCostsOnlyItsOwnPart(t *testing.T) {
	testkit.Runtime(t)
	story := func(seed uint64) []byte { return paint(t, footage(seed), headline("Floods close roads")) }

	w := NewWatcher(modelsWith(t, map[string]string{"ocr": ""}))
	noText, noDescription := w.models.Missing()
	require.NoError(t, noText)
	require.ErrorContains(t, noDescription, "the vision model is not installed")
	require.Contains(t, readAt(t, w, 0, story(1)).Scene.GetWords(), "floods")
	require.Nil(t, readAt(t, w, 5, story(1)).Shot)

	w = NewWatcher(modelsWith(t, map[string]string{"ocr/detector.onnx": "cut short", "vision/tower.json": `{"format":2}`}))
	noText, _ = w.models.Missing()
	require.ErrorContains(t, noText, "recogniser.onnx")
	_, err := w.Read(backdropAt(0, story(1)))
	require.ErrorContains(t, err, "the OCR model does not load")
	seen, err := w.Read(backdropAt(5, story(2)))
	require.Error(t, err)
	require.NotNil(t, seen.Shot)
	_, err = w.models.Describe(t.Context(), seen.Shot, nil)
	require.ErrorContains(t, err, "has format 2")
}

func TestOddBackdropsHarmNothing(t *testing.T) {
	encode := func(picture image.Image) []byte {
		var encoded bytes.Buffer
		require.NoError(t, jpeg.Encode(&encoded, picture, nil))
		return encoded.Bytes()
	}
	w, good := newWatcher(t), paint(t, headline("Floods close roads"))
	for cause, data := range map[string][]byte{
		"unexpected EOF":   nil,
		"invalid JPEG":     good[:len(good)/2],
		"over 2048 pixels": encode(image.NewRGBA(image.Rect(0, 0, 4000, 8))),
		"not a YCbCr":      encode(image.NewGray(image.Rect(0, 0, 8, 8))),
	} {
		_, err := w.Read(backdropAt(0, data))
		require.ErrorContains(t, err, cause)
	}
	random := image.NewRGBA(image.Rect(0, 0, 1280, 200))
	footage(1)(t, random)
	for second, size := range []image.Point{{1, 1}, {7, 200}, {9, 9}, {1280, 9}, {33, 17}} {
		readAt(t, w, 10*second, encode(random.SubImage(image.Rectangle{Max: size}.Add(image.Pt(0, 100)))))
	}
	require.Contains(t, readAt(t, w, 0, good).Scene.GetWords(), "floods", "after time has gone back")
}
