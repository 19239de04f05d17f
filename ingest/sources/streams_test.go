package sources

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/ingest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

func TestTheWantedOneOfTwoPicturesIsPlayedAndNamed(t *testing.T) {
	t.Parallel()
	two := strings.Fields("-f lavfi -i testsrc2=s=160x120 -f lavfi -i testsrc2=s=64x48 -map 0 -map 1 -t 0.4 -pix_fmt yuv420p " + plain)
	for source, name := range map[string]string{
		testkit.FFmpeg(t, "two.ts", two...):                                                     "video stream 2 of 2 (64x48, programme 1)",
		"rtsp://" + rtsptest.Serve(t, rtsptest.Encode(t, two...), rtsptest.Options{}) + "/news": "video stream 2 of 2",
	} {
		opened, err := Open(t.Context(), source, ingest.Options{Stream: 2})
		require.NoError(t, err)
		got := play(t, opened).take(t, 5, 0)
		require.Equal(t, "H.264 in "+name+", passed through untouched", got.video)
		require.Equal(t, 64, spsOf(t, got.videos[0]).Width())
	}
}
