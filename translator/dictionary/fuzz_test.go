package dictionary

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

func FuzzParseGloss(f *testing.F) {
	for _, seed := range []string{"Thank_You", "café’s  A–Z", "İ\u0307", "../x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// A stored gloss is read back only if it is its own parse.
		if gloss, err := ParseGloss(text); err == nil {
			again, err := ParseGloss(gloss)
			require.NoError(t, err)
			require.Equal(t, gloss, again)
		}
	})
}

func FuzzClipNames(f *testing.F) {
	f.Add("Copy of Thank you (2).MP4.mov/covid-19.mp4/rain_1.mp4/rain_2 final.mp4")
	f.Add("IMG_0001.MOV/IMG_0002.MOV")
	f.Fuzz(func(t *testing.T, names string) {
		for _, clip := range namedByFile("signs", strings.Split(names, "/")) {
			require.NotEqual(t, clip.Err == nil, clip.Gloss == "")
		}
	})
}

func FuzzExample(f *testing.F) {
	seed, err := proto.Marshal(&pb.SignExample{Format: format, Gloss: "rain", Language: "auslan", Poses: []*pb.Pose{{Body: []float32{1, 2}}}})
	require.NoError(f, err)
	f.Add(seed)
	path := filepath.Join(f.TempDir(), "example"+extension)
	f.Fuzz(func(t *testing.T, message []byte) {
		// Changes to the packed bytes would get no further than gzip's checksum.
		var packed bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		_, _ = writer.Write(message)
		require.NoError(t, writer.Close())
		for _, file := range [][]byte{message, packed.Bytes()} {
			require.NoError(t, os.WriteFile(path, file, 0o600))
			if example, err := decode(path); err == nil {
				name, _, err := encode(example)
				require.NoError(t, err)
				require.Equal(t, name, filepath.Base(name))
			}
		}
	})
}
