package rtsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/gortsplib/v4/pkg/format/rtph264"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"
)

// Loop is an RTSP server that plays one file over and over, as a live feed. It sends the file's own frames, over
// TCP, and starts when the first client plays, so that client sees the file from its beginning.
type Loop struct {
	server   *gortsplib.Server
	stream   *gortsplib.ServerStream
	listener net.Listener
	stop     context.CancelFunc
	playing  sync.WaitGroup
	closed   sync.Once
}

// loopFrame is one access unit, with how long it is shown in ticks of the RTP clock.
type loopFrame struct {
	units [][]byte
	ticks uint32
}

const (
	loopClockRate = 90000
	// loopQueue holds a keyframe's packets several times over.
	loopQueue = 2048
)

// ServeLoop reads an MP4 of H.264 without B-frames into memory, and serves it on listen, a HOST:PORT whose port
// may be 0.
func ServeLoop(path, listen string) (*Loop, error) {
	video, frames, err := readLoop(path)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	encoder, err := video.CreateEncoder()
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", listen)
	if err != nil {
		return nil, err
	}
	l := &Loop{listener: listener}
	handler := &loopHandler{ready: make(chan struct{}), played: make(chan struct{}, 1)}
	l.server = &gortsplib.Server{
		Handler: handler, RTSPAddress: listen, WriteQueueSize: loopQueue,
		Listen: func(string, string) (net.Listener, error) { return listener, nil },
	}
	if err := l.server.Start(); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	media := &description.Media{Type: description.MediaTypeVideo, Formats: []format.Format{video}}
	l.stream = &gortsplib.ServerStream{Server: l.server, Desc: &description.Session{Medias: []*description.Media{media}}}
	err = l.stream.Initialize()
	handler.stream = l.stream
	close(handler.ready)
	if err != nil {
		l.server.Close()
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	l.stop = stop
	l.playing.Go(func() {
		select {
		case <-handler.played:
			l.play(ctx, media, encoder, frames)
		case <-ctx.Done():
		}
	})
	return l, nil
}

// URL is the feed's address.
func (l *Loop) URL() string { return "rtsp://" + l.listener.Addr().String() + "/bulletin" }

// Close disconnects the clients and stops. It can be called twice.
func (l *Loop) Close() {
	l.closed.Do(func() {
		l.stop()
		l.playing.Wait()
		l.stream.Close()
		l.server.Close()
	})
}

func (l *Loop) play(ctx context.Context, media *description.Media, encoder *rtph264.Encoder, frames []loopFrame) {
	var timestamp uint32
	due := time.Now()
	for i := 0; ; i = (i + 1) % len(frames) {
		// After the machine has slept, go on from now instead of racing to catch up.
		if time.Since(due) > time.Second {
			due = time.Now()
		}
		// Waiting first also lets the first client's PLAY finish.
		due = due.Add(time.Duration(frames[i].ticks) * time.Second / loopClockRate)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(due)):
		}
		packets, _ := encoder.Encode(frames[i].units) // It fails only in packetization modes that are not used here.
		for _, packet := range packets {
			packet.Timestamp = timestamp
			_ = l.stream.WritePacketRTP(media, packet) // A slow client loses packets, and the others do not wait.
		}
		timestamp += frames[i].ticks
	}
}

func readLoop(path string) (*format.H264, []loopFrame, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	var file pmp4.Presentation
	if err := file.Unmarshal(bytes.NewReader(data)); err != nil {
		return nil, nil, fmt.Errorf("not an MP4 file: %w", err)
	}
	for _, track := range file.Tracks {
		if codec, ok := track.Codec.(*codecs.H264); ok && len(track.Samples) > 0 {
			frames, err := loopFrames(track, codec)
			return &format.H264{PayloadTyp: 96, PacketizationMode: 1, SPS: codec.SPS, PPS: codec.PPS}, frames, err
		}
	}
	return nil, nil, errors.New("it has no H.264 video")
}

func loopFrames(track *pmp4.Track, codec *codecs.H264) ([]loopFrame, error) {
	frames := make([]loopFrame, 0, len(track.Samples))
	for _, sample := range track.Samples {
		if sample.PTSOffset != 0 {
			return nil, errors.New("its video has B-frames")
		}
		payload, err := sample.GetPayload()
		if err != nil {
			return nil, err
		}
		var units h264.AVCC
		if err := units.Unmarshal(payload); err != nil {
			return nil, err
		}
		if !sample.IsNonSyncSample {
			units = append([][]byte{codec.SPS, codec.PPS}, units...)
		}
		ticks := float64(sample.Duration) * loopClockRate / float64(track.TimeScale)
		frames = append(frames, loopFrame{units, uint32(ticks)})
	}
	return frames, nil
}

// loopHandler answers every path with the one stream.
type loopHandler struct {
	stream *gortsplib.ServerStream
	ready  chan struct{} // closed once stream is set, which can only be after the server has started
	played chan struct{}
}

func (h *loopHandler) OnDescribe(*gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-h.ready
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (h *loopHandler) OnSetup(*gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	<-h.ready
	return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
}

func (h *loopHandler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	select {
	case h.played <- struct{}{}:
	default:
	}
	return &base.Response{StatusCode: base.StatusOK}, nil
}
