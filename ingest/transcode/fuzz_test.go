package transcode

import (
	"bufio"
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/ingest/media"
	"signwire/test/testkit"
)

func encoded(tb testing.TB, name, arguments string) []byte {
	tb.Helper()
	data, err := os.ReadFile(testkit.FFmpeg(tb, name, strings.Fields(arguments)...))
	require.NoError(tb, err)
	return data
}

func FuzzReadFLV(f *testing.F) {
	f.Add(encoded(f, "a.flv", "-f lavfi -i testsrc2=s=16x16 -t 0.2 -pix_fmt yuv420p -c:v libx264 -bf 0"))
	f.Fuzz(func(t *testing.T, data []byte) {
		require.Error(t, readFLV(bufio.NewReader(bytes.NewReader(data)), func(p media.Picture) { require.NotEmpty(t, p.AnnexB) }))
	})
}

func FuzzReadOgg(f *testing.F) {
	f.Add(encoded(f, "a.ogg", "-f lavfi -i sine -t 0.1 -c:a libopus"))
	f.Fuzz(func(t *testing.T, data []byte) {
		size := 0
		require.Error(t, readOgg(bufio.NewReader(bytes.NewReader(data)), func(s media.Sound) { size += len(s.Opus) }))
		require.LessOrEqual(t, size, len(data))
	})
}
