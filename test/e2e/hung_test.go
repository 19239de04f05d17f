package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/bustest"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

func TestEveryHungFFmpegIsReportedAndReplaced(t *testing.T) {
	t.Parallel()
	// B-frames make ingest transcode the picture.
	feed := rtsptest.Encode(t, strings.Fields("-f lavfi -i testsrc=size=160x90:rate=15:d=90 -pix_fmt yuv420p -c:v libx264 -preset ultrafast -bf 1 -g 15")...)
	nats, source := bustest.Start(t), "rtsp://"+rtsptest.Serve(t, feed, rtsptest.Options{})+"/news"
	for _, stage := range []struct{ name, gives string }{{"ingest", "video"}, {"tracker", "backdrop"}} {
		process := start(t, "serve", stage.name, "--nats", nats.URL, "--source", source)
		process.AwaitMore(t, "main", stage.gives)
		children := testkit.Children(process.Pid())
		require.Len(t, children, 1)
		require.NoError(t, syscall.Kill(children[0], syscall.SIGSTOP))
		testkit.Eventually(t, "word of the hung ffmpeg", func() bool { return strings.Contains(process.Output(), "ffmpeg has hung") })
		process.AwaitMore(t, "main", stage.gives)
		require.NoDirExists(t, fmt.Sprint("/proc/", children[0]))
	}
}
