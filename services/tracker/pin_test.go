package tracker

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"signwire/internal/bus"
	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/services/bulletin"
	"signwire/services/stage"
	"signwire/test/feedtest"
	"signwire/test/stagetest"
	"signwire/test/testkit"
	"signwire/tracker"
	"signwire/tracker/pace"
)

func TestAPinTakesThePlaceOfTheChannelsRegion(t *testing.T) {
	w, path := stagetest.Wire(t), filepath.Join(t.TempDir(), "bulletin.mp4")
	models, err := tracker.LoadModels(testkit.Runtime(t))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, models.Close()) })
	_, err = bulletin.Plain("A").Render(t.Context(), path)
	require.NoError(t, err)
	file, err := video.OpenFile(t.Context(), path)
	require.NoError(t, err)
	defer file.Close()
	still, err := file.Next()
	require.NoError(t, err)
	poses, err := bus.Subscribe[pb.Pose](t.Context(), w.Bus, bus.Pose, stage.PoseQueue)
	require.NoError(t, err)

	service, n := newTracking(w, models, tracker.Options{Region: &pb.Box{Right: 0.05, Bottom: 0.05}}), 0
	signerWith := func(pin *pb.Box) (signer *pb.Person) {
		service.pin.Store(pin)
		for range 3 {
			n++
			// A slow machine is not the subject.
			service.pacer = pace.Pacer{}
			header := feedtest.Frame(n).Header
			service.take(decoded{frame: video.Frame{Time: header.MediaTime.AsDuration(), Image: still.Image}, header: header, Arrival: stage.Arrival{Received: time.Now().Add(time.Hour)}})
			service.publish(service.core.Flush())
			signer = feedtest.Receive(t, poses).Message.GetSigner()
		}
		return signer
	}
	require.Nil(t, signerWith(nil))
	require.NotNil(t, signerWith(&pb.Box{Right: 1, Bottom: 1}))
	require.Nil(t, signerWith(nil))
}
