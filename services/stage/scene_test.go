package stage

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
	"signwire/test/feedtest"
	"signwire/test/testkit"
	"signwire/translator/scene"
)

// asking is a tracker's request that stays fresh however slowly a test runs.
func asking(shed pb.Shed) *bus.Delivery[*pb.Status] {
	return &bus.Delivery[*pb.Status]{Message: &pb.Status{Shed: shed}, Received: time.Now().Add(time.Hour)}
}

func TestSceneShedsDescriptionsAndThenText(t *testing.T) {
	runtime, err := inference.Open(testkit.AssetsWithout(t, "ocr", "vision"), inference.CPU, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	picture, err := os.ReadFile(testkit.FFmpeg(t, "backdrop.jpg", "-f", "lavfi", "-i", "testsrc2=s=320x180", "-frames:v", "1"))
	require.NoError(t, err)
	s, second := newWatching(wire(t), scene.NewModels(runtime), &shedding{}), 0
	readOfTen := func(shed pb.Shed) (read int) {
		s.load.last.Store(asking(shed))
		for range 10 {
			second++
			backdrop := &pb.Backdrop{Header: frameNumber(25 * second).Header, Jpeg: picture}
			if s.read(bus.Delivery[*pb.Backdrop]{Message: backdrop, Received: time.Now()}); s.last == backdrop.Header {
				read++
			}
		}
		return read
	}
	require.Equal(t, 10, readOfTen(pb.Shed_SHED_DESCRIPTIONS))
	require.Equal(t, 5, readOfTen(pb.Shed_SHED_TEXT), "text is still read from every second backdrop")

	status := s.status.status()
	require.Equal(t, pb.State_STATE_DEGRADED, status.GetState())
	require.Equal(t, []pb.Ability{pb.Ability_ABILITY_TEXT, pb.Ability_ABILITY_DESCRIPTIONS}, status.GetLost())
	require.Contains(t, status.GetDetail(), "the OCR model is not installed")

	// The missing model tells whether a description got as far as to begin.
	begins := func(ctx context.Context, shed pb.Shed) bool {
		s.status.ability(pb.Ability_ABILITY_DESCRIPTIONS, nil)
		s.load.last.Store(asking(shed))
		s.describe(ctx, &scene.Shot{})
		return len(s.status.status().GetLost()) == 2
	}
	brief, cancel := context.WithTimeout(t.Context(), 2*shedRecheck)
	defer cancel()
	require.False(t, begins(brief, pb.Shed_SHED_DESCRIPTIONS))
	require.True(t, begins(t.Context(), pb.Shed_SHED_UNSPECIFIED))
}

func TestOnlyATrackerOnThisHostIsGivenWayTo(t *testing.T) {
	w := wire(t)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	load, err := followShedding(t.Context(), w, &running)
	require.NoError(t, err)
	statuses := w.Bus.Publisher(bus.Status)
	statuses.Publish(&pb.Status{Header: &pb.Header{}, Stage: NameTracker, Host: w.Metrics.Host() + "-2", Shed: pb.Shed_SHED_PARTIALS})
	tracker := w.reporter(NameTracker)
	tracker.askToShed(pb.Shed_SHED_TEXT)
	running.Go(func() { tracker.run(t.Context()) })
	require.Eventually(t, func() bool { return load.sheds(pb.Shed_SHED_DESCRIPTIONS) }, feedtest.Patience, time.Millisecond)
	require.Equal(t, pb.Shed_SHED_TEXT, load.last.Load().Message.GetShed())
	require.False(t, load.sheds(pb.Shed_SHED_PARTIALS))
}
