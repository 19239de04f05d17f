package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
	"signwire/test/bustest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

const (
	studioTitle = "News <b>&</b> weather"
	// It has the characters of base64 that mean something in an address.
	subscriberToken = "a+viewer/token+of+the+tests=="
)

// studio is ingest and the captioner on a test card with a tone. The test stands in for the stages that run models.
type studio struct {
	*fleettest.Service
	ingest *fleettest.Service
	// They make a replica of ingest.
	ingestArguments        []string
	news                   bus.Channel
	sentences, resolutions *bus.Publisher
	// The media time of the latest frame.
	now atomic.Int64
	// What the stand-ins report.
	signing, translatorDown atomic.Bool
}

// openStudio airs the channel news, with some more lines of YAML for it, and the protected channel subscribers.
func openStudio(t *testing.T, settings ...string) *studio {
	t.Helper()
	return openStudioTo(t, "", settings...)
}

// openStudioTo is openStudio for the pages of another site too.
func openStudioTo(t *testing.T, origin string, settings ...string) *studio {
	t.Helper()
	card := testkit.FFmpeg(t, "card.mp4", strings.Fields(
		"-f lavfi -i testsrc2=s=160x90:r=15:d=4 -f lavfi -i sine=d=4 -pix_fmt yuv420p -c:v libx264 -bf 0 -g 15 -c:a aac")...)
	file := testkit.WriteFile(t, t.TempDir(), "channels.yaml", fmt.Sprintf(
		"origins: [%[5]s]\nchannels:\n  - {name: news, title: %[1]q, source: %[2]q, %[3]s}\n  - {name: subscribers, title: Subscribers, source: %[2]q, viewer_token: %[4]q}\n",
		studioTitle, card, strings.Join(settings, ", "), subscriberToken, origin))

	nats := bustest.Start(t)
	s := &studio{ingestArguments: []string{"serve", "ingest", "--nats", nats.URL, "--config", file}}
	s.ingest = start(t, s.ingestArguments...)
	s.Service = start(t, "serve", "captioner", "--nats", nats.URL, "--config", file)
	connection, err := bus.Join(bus.Options{Addresses: nats.URL}, telemetry.NewMetrics(), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, connection.Close()) })
	s.news, err = connection.Channel("news")
	require.NoError(t, err)
	s.sentences, s.resolutions = s.news.Publisher(bus.Sentence), s.news.Publisher(bus.Resolution)

	frames, err := bus.Subscribe[pb.Video](t.Context(), s.news, bus.Video, 16)
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { s.standIn(t.Context(), frames) })
	s.Await(t, "channels", "subscribers")
	s.Await(t, "channels", "news")
	testkit.Eventually(t, "a frame", func() bool { return s.now.Load() > 0 })
	return s
}

// standIn answers each frame with the pose of two people and the statuses of the stages that are not running.
func (s *studio) standIn(ctx context.Context, frames <-chan bus.Delivery[*pb.Video]) {
	poses, statuses := s.news.Publisher(bus.Pose), s.news.Publisher(bus.Status)
	tracker := telemetry.NewMetrics().Stamper("news", pipeline.Tracker)
	for {
		select {
		case frame := <-frames:
			s.now.Store(int64(frame.Message.GetHeader().GetMediaTime().AsDuration()))
			poses.Publish(&pb.Pose{
				Header: tracker.Follow(frame.Message.GetHeader(), frame.Received, time.Now()), Active: s.signing.Load(),
				Signer: &pb.Person{Id: 7, Box: &pb.Box{Left: 0.6, Top: 0.2, Right: 0.9, Bottom: 1}},
				Others: []*pb.Person{{Id: 9, Box: &pb.Box{Left: 0.1, Top: 0.3, Right: 0.4, Bottom: 1}}},
			})
			for _, name := range []string{pipeline.Tracker, pipeline.Fsdetect, pipeline.Translator} {
				status := &pb.Status{Header: &pb.Header{}, Stage: name, State: pb.State_STATE_WORKING}
				if name == pipeline.Translator && s.translatorDown.Load() {
					status.State, status.Detail = pb.State_STATE_DOWN, "the test stopped it"
				}
				statuses.Publish(status)
			}
		case <-ctx.Done():
			return
		}
	}
}

func (s *studio) header() *pb.Header {
	return &pb.Header{MediaTime: durationpb.New(time.Duration(s.now.Load())), CaptureTime: timestamppb.Now(), Traceparent: telemetry.NewTraceparent()}
}

// leastDelay lets a sentence air from its start, however much later it was made.
const leastDelay = "delay: 100ms"

// sign publishes a final sentence that starts and ends some time from now, and was made at its end. A word written
// Perch|Perth is doubtful, and has alternatives.
func (s *studio) sign(t *testing.T, id, text string, from, to time.Duration) {
	t.Helper()
	now := time.Duration(s.now.Load())
	sentence := &pb.Sentence{Header: s.header(), Id: id, Start: durationpb.New(now + from), End: durationpb.New(now + to), Confidence: 0.9, Final: true}
	sentence.Header.MediaTime = sentence.End
	for written := range strings.FieldsSeq(text) {
		readings := strings.Split(written, "|")
		word := &pb.Word{Text: readings[0], Confidence: 0.9, Alternatives: readings[1:]}
		if len(readings) > 1 {
			word.Confidence = 0.6
		}
		sentence.Words = append(sentence.Words, word)
	}
	require.NoError(t, s.sentences.Store(t.Context(), sentence, func(error) {}))
}
