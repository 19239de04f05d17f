package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"signwire/internal/ffmpeg"
	"signwire/internal/video"
)

const (
	// Frames read early, which hide ffmpeg's start at each pass.
	readAhead = 60
	// A still picture or a very short clip is held this long, so that ffmpeg is not started for every frame.
	shortestPass = time.Second
	// A file that has fallen this far behind, as after a suspend, goes on from there and does not race.
	longestCatchUp = 2 * time.Second
)

// file is a source that plays a video file at its own speed, in a loop.
type file struct {
	path string
	// The number of the video stream that was asked for, or 0.
	stream int
}

func openFile(ctx context.Context, path string, stream int) (Source, error) {
	if err := decodable(ctx, path, stream); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file{path: path, stream: stream}, nil
}

func decodable(ctx context.Context, path string, stream int) error {
	frames, err := video.OpenStream(ctx, path, stream)
	if err != nil {
		return err
	}
	_, err = frames.Next()
	return errors.Join(err, frames.Close())
}

func (f file) String() string { return f.path }

func (f file) play(ctx context.Context, out *output) error {
	pictures := make(chan picture, readAhead)
	var failure error
	go func() {
		defer close(pictures)
		failure = f.loop(ctx, pictures, out)
	}()

	var zero time.Time
	for p := range pictures {
		if time.Since(zero.Add(p.time)) > longestCatchUp {
			zero = time.Now().Add(-p.time)
		}
		if sleep(ctx, time.Until(zero.Add(p.time))) {
			p.arrived = time.Now()
			out.picture(p)
		}
	}
	return failure
}

// inspect chooses the streams to play, and describes them.
func (f file) inspect(ctx context.Context) (video.Selection, contents, error) {
	chosen, err := video.Select(ctx, f.path, f.stream)
	if err != nil {
		return chosen, contents{}, err
	}
	found, err := inspect(ctx, chosen.Input(), nil, chosen)
	return chosen, found, err
}

// loop reads the file again and again, with times that run on from one pass to the next. The sound goes straight to
// the output, where it waits for its picture.
func (f file) loop(ctx context.Context, pictures chan<- picture, out *output) error {
	chosen, found, err := f.inspect(ctx)
	if err != nil {
		return err
	}
	obstacle, withSound := found.obstacle(), found.sound.Type != ""
	if withSound {
		out.treating(soundTrack, soundTreatment(found.sound.Codec))
	}
	for start := time.Duration(0); ; {
		out.treating(videoTrack, videoTreatment(chosen.Name, found.video.Codec, obstacle))
		p := pass{start: start, deliverSound: out.sound, deliverPicture: func(p picture) {
			select {
			case pictures <- p:
			case <-ctx.Done():
			}
		}}
		err := runFFmpeg(ctx, liveWatchdog(), chosen.Input(), nil, p.outlets(chosen, obstacle == "", withSound)...)
		switch {
		case errors.Is(err, ffmpeg.ErrHung):
			return err
		case err != nil && withSound && ctx.Err() == nil:
			withSound = false
			out.treating(soundTrack, failedSound(found.sound.Codec, err))
		case err != nil:
			return err
		case p.count == 0 && obstacle == "":
			obstacle = recoveryPoints
		case p.count == 0:
			return errors.New("the file has no frame that can be decoded")
		}
		start += p.length()
	}
}

// pass is one reading of a file, whose first picture is shown at start.
type pass struct {
	start          time.Duration
	deliverPicture func(picture)
	deliverSound   func(sound)

	// Guards the rest, and is not held while a picture waits for its turn.
	mutex       sync.Mutex
	count       int
	first, last time.Duration
	// Sound that came before the first picture, and so has no time yet.
	early []sound
}

func (p *pass) outlets(chosen video.Selection, untouched, withSound bool) []outlet {
	// ffmpeg would move each output on its own to keep its times above zero.
	offset := []string{"-output_ts_offset", "60"}
	codec := encoding()
	if untouched {
		codec = []string{"-c:v", "copy"}
	}
	outlets := []outlet{pictureOutlet(chosen.Picture, slices.Concat(offset, codec), p.picture)}
	if withSound {
		outlets = append(outlets, soundOutlet(chosen.Sound, offset, p.sound))
	}
	return outlets
}

func (p *pass) picture(next picture) {
	if next, begun := p.place(next); begun {
		p.deliverPicture(next)
	}
}

func (p *pass) place(next picture) (_ picture, begun bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.count == 0 {
		if !next.keyframe {
			return next, false
		}
		p.first = next.time
		for _, s := range p.early {
			p.placeSound(s)
		}
	}
	p.count, p.last = p.count+1, next.time
	next.time += p.start - p.first
	return next, true
}

func (p *pass) sound(s sound) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.count > 0 {
		p.placeSound(s)
	} else if len(p.early) < mostWaitingSounds {
		p.early = append(p.early, s)
	}
}

func (p *pass) placeSound(s sound) {
	if s.time >= p.first {
		p.deliverSound(sound{opus: s.opus, time: s.time + p.start - p.first})
	}
}

func (p *pass) length() time.Duration {
	if p.count == 0 {
		return 0
	}
	lastFrame := (p.last - p.first) / time.Duration(max(p.count-1, 1))
	return max(p.last-p.first+lastFrame, shortestPass)
}
