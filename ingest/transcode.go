package ingest

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"signwire/ingest/rtsp"
	"signwire/internal/ffmpeg"
)

const (
	// ivfHeader opens an IVF stream timed in milliseconds. IVF is the simplest container that gives ffmpeg
	// each frame's time and length. The codec is named on the command line, so its tag here is blank.
	ivfHeader = "DKIF\x00\x00\x20\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00" +
		"\xe8\x03\x00\x00\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00"
	// headroom keeps times positive when frames that follow the first are shown before it.
	headroom = 2 * time.Second
	// More frames than come while ffmpeg starts, or than any decoder holds back.
	arrivalsKept = 512
	// How long the next transcoder may wait for the frames that the last one still holds.
	longestDrain = time.Second
)

// transcoder is an ffmpeg that turns a feed's frames into ones that a browser can play.
type transcoder struct {
	codec    rtsp.Codec
	input    *os.File
	stop     context.CancelFunc
	done     chan struct{}
	err      error // set before done closes
	watchdog *ffmpeg.Watchdog
	// A picture has come out. Until then ffmpeg may be waiting for a keyframe.
	started atomic.Bool

	begun bool
	zero  time.Duration

	mutex    sync.Mutex
	arrivals []picture // without data
}

// startTranscoder calls deliver from a goroutine of its own until close returns.
func startTranscoder(ctx context.Context, first rtsp.Frame, deliver func(picture)) (*transcoder, error) {
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// One decoding thread for each slice and none for each frame, which would hold frames back.
	// Probing stops at the first picture, but must be allowed to wait for a late keyframe.
	arguments := []string{
		"-thread_type", "slice", "-max_error_rate", "1", "-fpsprobesize", "0", "-copyts",
		"-analyzeduration", "60000000", "-probesize", "64M", "-f", "ivf", "-c:v", string(first.Codec), "-i", "pipe:0",
	}

	t := &transcoder{codec: first.Codec, input: input, watchdog: liveWatchdog(), done: make(chan struct{}), zero: first.Time - headroom}
	ctx, t.stop = context.WithCancel(ctx)
	go func() {
		defer close(t.done)
		// This ends a write that ffmpeg will never read.
		defer stdin.Close()
		t.err = cmp.Or(runFFmpeg(ctx, t.watchdog, arguments, stdin, pictureOutlet(0, encoding(), func(p picture) {
			p.arrived, p.time = t.arrival(p.time), t.zero+p.time
			t.started.Store(true)
			deliver(p)
		})), errors.New("ffmpeg stopped"))
	}()
	return t, nil
}

// write gives ffmpeg a frame. It blocks while ffmpeg is busy, and fails once it has ended.
func (t *transcoder) write(data []byte, at time.Duration, arrived time.Time) error {
	if t.started.Load() {
		t.watchdog.Fed()
	}
	defer t.watchdog.Await()()
	if _, err := t.input.Write(t.wrap(data, at, arrived)); err != nil {
		<-t.done
		return t.err
	}
	return nil
}

func (t *transcoder) wrap(data []byte, at time.Duration, arrived time.Time) []byte {
	var packet []byte
	if !t.begun {
		t.begun, packet = true, []byte(ivfHeader)
	}
	at = (at - t.zero).Round(time.Millisecond)

	t.mutex.Lock()
	t.arrivals = append(t.arrivals[max(0, len(t.arrivals)+1-arrivalsKept):], picture{time: at, arrived: arrived})
	t.mutex.Unlock()

	return appendIVF(packet, data, at)
}

func appendIVF(packet, data []byte, at time.Duration) []byte {
	packet = binary.LittleEndian.AppendUint32(packet, uint32(len(data)))
	packet = binary.LittleEndian.AppendUint64(packet, uint64(at.Milliseconds()))
	return append(packet, data...)
}

// arrival says when the frame of a time came from the feed, so that transcoding counts in every latency.
func (t *transcoder) arrival(at time.Duration) time.Time {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if i := slices.IndexFunc(t.arrivals, func(p picture) bool { return p.time == at }); i >= 0 {
		return t.arrivals[i].arrived
	}
	return time.Now()
}

// close lets the frames inside ffmpeg come out first, unless its context is done.
func (t *transcoder) close() {
	_ = t.input.Close()
	defer time.AfterFunc(longestDrain, t.stop).Stop()
	<-t.done
	t.stop()
}
