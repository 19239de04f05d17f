package transcode

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"signwire/ingest/media"
	"signwire/internal/ffmpeg"
)

const (
	// headroom keeps times positive when frames that follow the first are shown before it.
	headroom = 2 * time.Second
	// More frames than come while ffmpeg starts, or than any decoder holds back.
	arrivalsKept = 512
	// How long the next transcoder may wait for the frames that the last one still holds.
	longestDrain = time.Second
)

// Video is an ffmpeg that turns a feed's frames into ones that a browser can play.
type Video struct {
	// That of the frames that it takes.
	Codec media.Codec

	*running
	ivf  ffmpeg.IVF
	zero time.Duration
	// A picture has come out. Until then ffmpeg may be waiting for a keyframe.
	started atomic.Bool

	mutex    sync.Mutex
	arrivals []media.Picture // without data
}

// StartVideo calls deliver from a goroutine of its own until Close returns.
func StartVideo(ctx context.Context, first media.Frame, deliver func(media.Picture)) (*Video, error) {
	// One decoding thread for each slice and none for each frame, which would hold frames back.
	// Probing stops at the first picture, but must be allowed to wait for a late keyframe.
	job := ffmpeg.Job{Input: true, Arguments: []string{
		"-thread_type", "slice", "-max_error_rate", "1", "-fpsprobesize", "0", "-copyts",
		"-analyzeduration", "60000000", "-probesize", "64M", "-f", "ivf", "-c:v", string(first.Codec), "-i", "pipe:0",
	}}
	t := &Video{Codec: first.Codec, ivf: ffmpeg.IVF{Tick: time.Millisecond}, zero: first.Time - headroom}
	var err error
	t.running, err = start(ctx, job, Pictures(0, Encoding(), func(p media.Picture) {
		p.Arrived, p.Time = t.arrival(p.Time), t.zero+p.Time
		t.started.Store(true)
		deliver(p)
	}))
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Write gives ffmpeg a frame. It blocks while ffmpeg is busy, and fails once it has ended.
func (t *Video) Write(data []byte, at time.Duration, arrived time.Time) error {
	at = (at - t.zero).Round(time.Millisecond)
	t.mutex.Lock()
	t.arrivals = append(t.arrivals[max(0, len(t.arrivals)+1-arrivalsKept):], media.Picture{Time: at, Arrived: arrived})
	t.mutex.Unlock()
	if t.started.Load() {
		t.process.Expect()
	}
	if t.process.Write(t.ivf.Append(nil, data, at)) != nil {
		return t.failure()
	}
	return nil
}

// arrival says when the frame of a time came from the feed, so that transcoding counts in every latency.
func (t *Video) arrival(at time.Duration) time.Time {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if i := slices.IndexFunc(t.arrivals, func(p media.Picture) bool { return p.Time == at }); i >= 0 {
		return t.arrivals[i].Arrived
	}
	return time.Now()
}

// Close lets the frames inside ffmpeg come out first, unless its context is done.
func (t *Video) Close() {
	t.process.End()
	defer time.AfterFunc(longestDrain, t.kill).Stop()
	<-t.done
}
