package dictionary

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const refused = "(refused)"

func TestGlossesComeFromNamesAsPeopleSaveThem(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"case, spaces and accents": {
			"Hello.MP4": "hello", "THANK_YOU.mov": "thank you", " good  morning .webm": "good morning", "forty-four.mkv": "forty-four",
			"cafe\u0301.mp4": "café", "don’t know.mp4": "don't know", "twice.mp4.mp4": "twice", "7.mp4": "7", "St. Kilda.mp4": "st. kilda",
		},
		"copies and takes": {
			"rain (2).mp4": "rain", "rain - Copy.mp4": "rain", "rain - Copy (3).mp4": "rain", "rain copy 2.mp4": "rain", "Copy of rain.mp4": "rain",
			"rain_take3.mp4": "rain", "rain v2.mp4": "rain", "copy.mp4": "copy", "sew (by hand).mp4": "sew", "small-37810-1.mp4": "small",
			"small-37810-2.mp4": "small", "big-12345-2.mp4": "big",
		},
		"numbers of takes, and numbers that are words": {
			"flood-1.mp4": "flood", "flood-2.mp4": "flood", "fire_01.mp4": "fire", "fire_02.mp4": "fire", "storm.mp4": "storm", "storm 2.mp4": "storm",
			"wind1.mp4": "wind", "covid-19.mp4": "covid-19", "channel 7.mp4": "channel 7", "channel 9.mp4": "channel 9", "g20.mp4": "g20",
			"triple 0.mp4": "triple 0",
		},
		"subfolders": {
			"Bush Fire/IMG_0001.MOV": "bush fire", "Bush Fire/anna.mp4": "bush fire", "formula 1/a.mp4": "formula 1", "rain copy/1.mp4": "rain",
			"deep/er/a.mp4": "", "deep/er": refused,
		},
		"a camera's names take the folder's": {"IMG_0001.MOV": "lamington", "VID_20240101_101010.mp4": "lamington", "take 2.mp4": "lamington"},
		"nothing but numbers":                {"1.mp4": refused, "2.mp4": refused},
		"a camera's name among glosses":      {"rain.mp4": "rain", "IMG_0001.MOV": refused, "Screen Recording 2024-01-01 at 1.02.03 pm.mov": refused},
		"words that cameras use too":         {"video.mp4": "video", "movie.mp4": "movie", "take.mp4": "take", "win.mp4": "win"},
		"no gloss":                           {"<b>.mp4": refused, "---.mp4": refused, strings.Repeat("a", 61) + ".mp4": refused},
		"what systems leave behind":          {"rain.mp4": "rain", "._rain.mp4": "", ".DS_Store": "", "Thumbs.db": "", "__MACOSX/rain.mp4": ""},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "Lamington")
			want := map[string]string{}
			for file, gloss := range files {
				if IsVideoName(file) || gloss == "" {
					require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, file)), 0o700))
					require.NoError(t, os.WriteFile(filepath.Join(dir, file), nil, 0o600))
				}
				if gloss != "" {
					want[file] = gloss
				}
			}
			clips, others, err := FindClips(dir)
			require.NoError(t, err)
			require.Empty(t, others)
			got := map[string]string{}
			for _, clip := range clips {
				if clip.Err != nil {
					clip.Gloss = refused
				}
				got[strings.TrimPrefix(clip.Path, dir+"/")] = clip.Gloss
			}
			require.Equal(t, want, got)
		})
	}
}

func TestFilesThatAreNotVideosAreReported(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"notes.txt", "README"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	clips, others, err := FindClips(dir)
	require.NoError(t, err)
	require.Empty(t, clips)
	require.Equal(t, []string{filepath.Join(dir, "README"), filepath.Join(dir, "notes.txt")}, others)
}

func TestAParsedGlossIsPlainAndFinal(t *testing.T) {
	const awkward = "aZ9 _-’.é\u0301\u030cİJß/<\n\x00\u202e"
	for _, a := range awkward {
		for _, b := range awkward {
			for _, c := range awkward {
				if gloss, err := ParseGloss(string([]rune{a, b, c})); err == nil {
					require.False(t, strings.ContainsAny(gloss, "/<\n\x00\u202eZ_"), gloss)
					again, err := ParseGloss(gloss)
					require.NoError(t, err)
					require.Equal(t, gloss, again)
				}
			}
		}
	}
}
