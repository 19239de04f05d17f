package broadcast_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/captioner"
	"signwire/captioner/broadcast"
	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/mpegts"
	pb "signwire/proto/signwire/v1"
	"signwire/test/testkit"
)

// In each period of the footage, the picture flashes, the sound beeps and a cue appears, all at one moment.
const (
	period, moment = 4 * time.Second, 2 * time.Second
	cueLength      = 1600 * time.Millisecond
	frame          = 40 * time.Millisecond

	interlacedH264 = "-c:v libx264 -preset veryfast -flags +ildct+ilme -bf 2"
)

// footage makes a transport stream of 50 fields a second.
func footage(t *testing.T, size string, length time.Duration, pictureCodec, soundCodec string) string {
	t.Helper()
	during := "between(mod(t,4),1.99,2.19)"
	loop := testkit.FFmpeg(t, "loop.mp4", strings.Fields(
		"-f lavfi -i color=black:s="+size+":r=25:d=4,drawbox=c=white:t=fill:enable='"+during+"',setfield=tff -g 25 "+pictureCodec)...)
	return testkit.FFmpeg(t, "footage.ts", strings.Fields(fmt.Sprintf(
		"-stream_loop -1 -i %s -f lavfi -i sine=r=48000:samples_per_frame=480,volume=0:enable='not(%s)' -t %f -c:v copy -b:a 64k -c:a %s",
		loop, during, length.Seconds(), soundCodec))...)
}

// studio is a programme with its outputs. Ingest's core feeds it from a file, as fast as that goes.
type studio struct {
	t         *testing.T
	programme *captioner.Programme
	outputs   *broadcast.Outputs
	// The words of the nth cue. A word that ends in ~ is doubtful.
	words func(n int) string
	// stop ends the connections.
	stop func()

	file     string
	length   time.Duration
	pictures atomic.Int64
	cues     int
	sequence uint64
	statuses atomic.Pointer[[]*pb.OutputStatus]
	failures atomic.Int64
	// hasSent holds the place of each output that has been seen sending.
	hasSent sync.Map
}

func newStudio(t *testing.T, page int, addresses ...string) *studio {
	t.Helper()
	s := &studio{t: t, programme: captioner.NewProgramme(), words: func(n int) string { return fmt.Sprintf("Floods close road %d\nnear Café~ Grafton…", n) }}
	s.outputs = broadcast.New(s.programme, &captioner.Demand{})
	s.programme.Attach(s.outputs)
	s.outputs.Configure(broadcast.Settings{Addresses: addresses, TeletextPage: page})
	s.statuses.Store(new([]*pb.OutputStatus))
	ctx, cancel := context.WithCancel(t.Context())
	var sending sync.WaitGroup
	sending.Go(func() { s.outputs.Send(ctx, s) })
	s.stop = func() {
		cancel()
		sending.Wait()
	}
	t.Cleanup(s.stop)
	return s
}

// play airs all but the end of a file. It waits near the start until every destination is connected, and at the end
// until each has been sent all.
func (s *studio) play(file string, length time.Duration) {
	s.t.Helper()
	s.file, s.length = file, length
	ctx, cancel := context.WithCancel(s.t.Context())
	var playing sync.WaitGroup
	defer playing.Wait()
	defer cancel()
	playing.Go(func() { ingest.Run(ctx, s, ingest.NewClock(time.Time{}), s) })
	for aired := int64(0); time.Duration(aired)*frame < length-time.Second/2; aired = s.pictures.Load() {
		testkit.Eventually(s.t, "more of the footage", func() bool { return s.pictures.Load() > aired })
	}
	testkit.Eventually(s.t, "the last picture to be sent", func() bool { return s.all(broadcast.Waiting) })
	s.stop()
}

func (s *studio) all(state string) bool {
	statuses := *s.statuses.Load()
	return len(statuses) > 0 && !slices.ContainsFunc(statuses, func(status *pb.OutputStatus) bool { return status.State != state })
}

// allHaveSent does not ask that the outputs send at once. While the footage waits for one whose first call was lost,
// the others run out of pictures and say that they are waiting.
func (s *studio) allHaveSent() bool {
	statuses := *s.statuses.Load()
	all := len(statuses) > 0
	for place, status := range statuses {
		if status.State == broadcast.Sending {
			s.hasSent.Store(place, true)
		}
		_, sent := s.hasSent.Load(place)
		all = all && sent
	}
	return all
}

// The studio is a source.

func (s *studio) String() string { return "the studio" }
func (s *studio) Shared() bool   { return false }

func (s *studio) Play(ctx context.Context, out *ingest.Output) error {
	return out.Relay(ctx, func(ctx context.Context, _ func(), deliver func(media.Frame)) error {
		file, err := os.Open(s.file)
		if !assert.NoError(s.t, err) {
			return err
		}
		defer file.Close()
		var read int64
		connected := false
		poll := time.NewTicker(time.Millisecond)
		defer poll.Stop()
		reader := mpegts.NewReader(0, func(f media.Frame) {
			deliver(f)
			if f.IsPicture() {
				read++
			}
			for ctx.Err() == nil && (read > s.pictures.Load()+40 || read == 45 && !connected) {
				<-poll.C
				connected = connected || s.allHaveSent()
			}
		})
		// With one time of arrival, the media clock follows the file however fast or slowly that is read.
		arrived := time.Now().Add(24 * time.Hour)
		for chunk := make([]byte, 188*64); err == nil; {
			var count int
			count, err = file.Read(chunk)
			reader.Add(chunk[:count], arrived)
		}
		<-ctx.Done()
		return ctx.Err()
	})
}

// The studio is a sink.

func (s *studio) AudioDropped()        {}
func (s *studio) Waiting(string)       {}
func (s *studio) Treating(_, _ string) {}
func (s *studio) Audio(a *pb.Audio)    { s.programme.Air(captioner.Item{Audio: a}, time.Now()) }

func (s *studio) Original(o *pb.Original) {
	s.sequence++
	o.Header.Sequence = s.sequence
	s.programme.Air(captioner.Item{Original: o}, time.Now())
}

func (s *studio) Video(v *pb.Video, _ time.Time) {
	at := v.Header.MediaTime.AsDuration()
	if show := time.Duration(s.cues)*period + moment; at >= show-moment {
		s.programme.Air(captioner.Item{Cue: cueOf(s.cues, s.words(s.cues), show)}, time.Now())
		s.cues++
	}
	s.programme.MoveTo(at)
	s.programme.Air(captioner.Item{Video: v}, time.Now())
	s.pictures.Add(1)
}

func cueOf(n int, text string, show time.Duration) *pb.Cue {
	cue := &pb.Cue{Id: fmt.Sprint(n), Text: strings.ReplaceAll(text, "~", ""), Final: true, Show: durationpb.New(show), Clear: durationpb.New(show + cueLength)}
	for line := range strings.Lines(text) {
		var words []*pb.CueWord
		for word := range strings.FieldsSeq(line) {
			words = append(words, &pb.CueWord{Text: word, Doubtful: strings.HasSuffix(word, "~")})
		}
		cue.Lines = append(cue.Lines, &pb.CueLine{Words: words})
	}
	return cue
}

// The studio is a meter.

func (s *studio) Statuses(statuses []*pb.OutputStatus) { s.statuses.Store(&statuses) }
func (s *studio) Sent(_, _ int)                        {}
func (s *studio) Failed(int)                           { s.failures.Add(1) }
func (s *studio) Skipped()                             {}

// receiver takes one output into a file.
type receiver struct {
	address string
	// saved waits for the connection's end, and returns the file.
	saved func() string
}

func listenUDP(t *testing.T) *net.UDPConn {
	t.Helper()
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func freeUDP(t *testing.T) string {
	t.Helper()
	socket := listenUDP(t)
	require.NoError(t, socket.Close())
	return socket.LocalAddr().String()
}

func overUDP(t *testing.T, options string) receiver {
	t.Helper()
	socket, path := listenUDP(t), filepath.Join(t.TempDir(), "udp.ts")
	require.NoError(t, socket.SetReadBuffer(8<<20))
	file, err := os.Create(path)
	require.NoError(t, err)
	var receiving sync.WaitGroup
	receiving.Go(func() { _, _ = io.Copy(struct{ io.Writer }{file}, struct{ io.Reader }{socket}) })
	return receiver{"udp://" + socket.LocalAddr().String() + options, func() string {
		require.NoError(t, socket.Close())
		receiving.Wait()
		require.NoError(t, file.Close())
		return path
	}}
}

// byFFmpeg has ffmpeg save its input, which it takes with some options, in a format.
func byFFmpeg(t *testing.T, address, input, format string) receiver {
	t.Helper()
	path := filepath.Join(t.TempDir(), "taken")
	arguments := strings.Fields("-nostdin -v error " + input + " -map 0 -c copy -f " + format + " " + path)
	process := testkit.Launch(t, exec.Command("ffmpeg", arguments...))
	return receiver{address, func() string {
		testkit.Eventually(t, "ffmpeg to see the end", func() bool { return !process.Running() })
		return path
	}}
}
