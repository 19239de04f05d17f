package video

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func FuzzProbe(f *testing.F) {
	f.Add([]byte(`{"format": {"duration": "1.5", "format_name": "avi"}, "streams": [{"codec_type": "video", "duration": "1.5", "nb_frames": "38", "avg_frame_rate": "25/1"}]}`))
	f.Add([]byte(`{"format": {"duration": "-1", "format_name": "avi"}, "streams": [{"codec_type": "video", "nb_frames": "4294967295", "avg_frame_rate": "1/90000"}]}`))
	f.Fuzz(func(t *testing.T, output []byte) {
		if found, err := parseProbe(output, 0); err == nil {
			require.GreaterOrEqual(t, min(found.length, found.end), time.Duration(0))
		}
	})
}

func FuzzFrames(f *testing.F) {
	const times = "frame:0    pts:40000   pts_time:0.04\nk=1\n"
	f.Add("YUV4MPEG2 W2 H2 F25:1\nFRAME\n123456", times)
	f.Add("YUV4MPEG2 W4294967296 H4294967296\nFRAME\n", times)
	f.Add("YUV4MPEG2 W-3 H1\nFRAME\n123456789", times)
	f.Fuzz(func(t *testing.T, pictures, times string) {
		p := frameReader{pictures: bufio.NewReader(strings.NewReader(pictures)), times: bufio.NewScanner(strings.NewReader(times))}
		var frame Frame
		for p.readFrame(&frame) == nil {
			size := frame.Image.Rect.Max
			require.Positive(t, min(size.X, size.Y))
			frame.Image.YCbCrAt(size.X-1, size.Y-1)
		}
	})
}
