package sources

import (
	"flag"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"signwire/ingest"
	"signwire/ingest/media"
	pb "signwire/proto/signwire/v1"
	"signwire/test/rtsptest"
	"signwire/test/testkit"
)

func TestMain(m *testing.M) {
	// These tests mostly wait for a feed that plays in real time, so more can run at once than there are cores.
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	// When a call ends, gosrt now and then leaves its reader waiting to report that, and gives no way to release it.
	goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("github.com/datarhei/gosrt.Dial.func1"))
}

func pattern(arguments string) []string {
	return strings.Fields("-f lavfi -i testsrc2=s=160x120:r=25 -pix_fmt yuv420p -g 10 " + arguments)
}

// recorder is a sink that keeps everything.
type recorder struct {
	mutex   sync.Mutex
	videos  []*pb.Video
	reasons string
	// What has come since a connection last failed.
	current take
}

type take struct {
	videos       []*pb.Video
	audios       []*pb.Audio
	originals    []*pb.Original
	video, sound string
}

func (r *recorder) Video(video *pb.Video, _ time.Time) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.videos, r.current.videos = append(r.videos, video), append(r.current.videos, video)
}

func (r *recorder) Audio(audio *pb.Audio) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.current.audios = append(r.current.audios, audio)
}

func (r *recorder) Original(original *pb.Original) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.current.originals = append(r.current.originals, original)
}

func (r *recorder) AudioDropped() {}

func (r *recorder) Treating(track, treatment string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.reasons += treatment + "\n"
	if track == media.VideoTrack {
		r.current.video = treatment
	} else {
		r.current.sound = treatment
	}
}

func (r *recorder) Waiting(reason string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.reasons += reason + "\n"
	if !strings.Contains(reason, "connected, and waiting") {
		r.current = take{}
	}
}

// await waits for a condition, and returns what there was then.
func (r *recorder) await(t *testing.T, met func() bool) (videos []*pb.Video, reasons string) {
	t.Helper()
	deadline := time.After(testkit.Patience)
	for done := false; !done; {
		r.mutex.Lock()
		done, videos, reasons = met(), r.videos, r.reasons
		r.mutex.Unlock()
		select {
		case <-time.After(10 * time.Millisecond):
		case <-deadline:
			t.Fatalf("gave up with %d frames, after:\n%s", len(videos), reasons)
		}
	}
	return videos, reasons
}

func (r *recorder) frames(t *testing.T, count int) []*pb.Video {
	t.Helper()
	videos, _ := r.await(t, func() bool { return len(r.videos) >= count })
	return videos[:count]
}

// take waits until one connection has given some frames, and sound that lasts some time. Where a busy machine
// spoils a connection, the next one plays the feed again.
func (r *recorder) take(t *testing.T, frames int, sound time.Duration) (found take) {
	t.Helper()
	r.await(t, func() bool {
		found = r.current
		var heard time.Duration
		for _, audio := range found.audios {
			heard += media.OpusLength(audio.Data)
		}
		return len(found.videos) >= frames && heard >= sound
	})
	found.videos = found.videos[:frames]
	return found
}

func (r *recorder) reason(t *testing.T, text string) (videos []*pb.Video, reasons string) {
	t.Helper()
	return r.await(t, func() bool { return strings.Contains(r.reasons, text) })
}

func record(t *testing.T, address string) *recorder {
	t.Helper()
	source, err := Open(t.Context(), address, ingest.Options{})
	require.NoError(t, err)
	return play(t, source)
}

func serve(t *testing.T, feed rtsptest.Feed, options rtsptest.Options) *recorder {
	t.Helper()
	return record(t, "rtsp://"+rtsptest.Serve(t, feed, options)+"/news")
}

func play(t *testing.T, source ingest.Source) *recorder {
	var sink recorder
	var running sync.WaitGroup
	running.Go(func() { ingest.Run(t.Context(), source, ingest.NewClock(time.Time{}), &sink) })
	t.Cleanup(running.Wait)
	return &sink
}
