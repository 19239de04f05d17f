package scene

import (
	"context"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
	"signwire/translator/scene"
)

func TestSceneShedsDescriptionsAndThenText(t *testing.T) {
	runtime, err := inference.Open(testkit.AssetsWithout(t, "ocr", "vision"), inference.CPU, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	picture, err := os.ReadFile(testkit.FFmpeg(t, "backdrop.jpg", "-f", "lavfi", "-i", "testsrc2=s=320x180", "-frames:v", "1"))
	require.NoError(t, err)
	s, second := newWatching(stagetest.Wire(t), scene.NewModels(runtime), stagetest.Shedding(pb.Shed_SHED_UNSPECIFIED)), 0
	readOfTen := func(shed pb.Shed) (read int) {
		s.sheds = stagetest.Shedding(shed)
		for range 10 {
			second++
			backdrop := &pb.Backdrop{Header: feedtest.Frame(25 * second).Header, Jpeg: picture}
			s.read(bus.Delivery[*pb.Backdrop]{Message: backdrop, Received: time.Now()})
			if s.last == backdrop.Header {
				read++
			}
		}
		return read
	}
	require.Equal(t, 10, readOfTen(pb.Shed_SHED_DESCRIPTIONS))
	require.Equal(t, 5, readOfTen(pb.Shed_SHED_TEXT), "text is still read from every second backdrop")

	status := s.status.Status()
	require.Equal(t, pb.State_STATE_DEGRADED, status.GetState())
	require.Equal(t, []pb.Ability{pb.Ability_ABILITY_TEXT, pb.Ability_ABILITY_DESCRIPTIONS}, status.GetLost())
	require.Contains(t, status.GetDetail(), "the OCR model is not installed")

	// The missing model tells whether a description got as far as to begin.
	begins := func(ctx context.Context, shed pb.Shed) bool {
		s.status.Ability(pb.Ability_ABILITY_DESCRIPTIONS, nil)
		s.sheds = stagetest.Shedding(shed)
		s.describe(ctx, &scene.Shot{})
		return len(s.status.Status().GetLost()) == 2
	}
	brief, cancel := context.WithTimeout(t.Context(), 2*shedRecheck)
	defer cancel()
	require.False(t, begins(brief, pb.Shed_SHED_DESCRIPTIONS))
	require.True(t, begins(t.Context(), pb.Shed_SHED_UNSPECIFIED))
}
