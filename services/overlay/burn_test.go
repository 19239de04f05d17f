package overlay_test

import (
	"image"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/captioner/subtitle"
	"signwire/services/overlay"
)

func TestBurntCaptionsAreBelowThePictureOnTheirOwnFrames(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.mp4")
	require.NoError(t, overlay.Burn(t.Context(), black(t, "s=320x180:r=50:d=1.5", "-f", "lavfi", "-i", "sine=d=1.5"), 0, out, []subtitle.Cue{
		{Start: 200 * time.Millisecond, End: 600 * time.Millisecond, Text: "Floods in\nPerth"},
		{Start: 400 * time.Millisecond, End: time.Second, Text: subtitle.UncaptionedNotice, Kind: subtitle.Uncaptioned},
	}))
	streams, err := exec.CommandContext(t.Context(), "ffprobe", "-v", "error", "-show_entries", "stream=codec_type,height", "-of", "csv=p=0", out).Output()
	require.NoError(t, err)
	require.Equal(t, "video,224\naudio\n", string(streams))
	require.Equal(t, during(0, 0), drawnIn(t, out, image.Rect(0, 0, 320, 180)), "the picture")
	require.Equal(t, during(10, 50), drawnIn(t, out, image.Rect(0, 190, 320, 200)), "the top line")
	require.Equal(t, during(10, 30), drawnIn(t, out, image.Rect(0, 206, 320, 224)), "the bottom line")
}
