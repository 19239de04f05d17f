// Package file is the source that plays a video file at its own speed, in a loop.
package file

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/transcode"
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

type file struct {
	path string
	// The number of the video stream that was asked for, or 0.
	stream int
}

// Open checks that a file has a frame that can be decoded.
func Open(ctx context.Context, path string, options ingest.Options) (ingest.Source, error) {
	if err := decodable(ctx, path, options.Stream); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file{path: path, stream: options.Stream}, nil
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

// Shared is false, since each replica would play from the start.
func (f file) Shared() bool { return false }

func (f file) Play(ctx context.Context, out *ingest.Output) error {
	pictures := make(chan media.Picture, readAhead)
	var failure error
	go func() {
		defer close(pictures)
		failure = f.loop(ctx, pictures, out)
	}()

	var zero time.Time
	for p := range pictures {
		if time.Since(zero.Add(p.Time)) > longestCatchUp {
			zero = time.Now().Add(-p.Time)
		}
		if ingest.Sleep(ctx, time.Until(zero.Add(p.Time))) {
			p.Arrived = time.Now()
			out.Picture(p)
		}
	}
	return failure
}

// loop reads the file again and again, with times that run on from one pass to the next. The sound goes straight to
// the output, where it waits for its picture.
func (f file) loop(ctx context.Context, pictures chan<- media.Picture, out *ingest.Output) error {
	chosen, err := video.Select(ctx, f.path, f.stream)
	if err != nil {
		return err
	}
	out.Inspected(chosen.Picture)
	obstacle, withSound, withOriginals := obstacleIn(chosen), chosen.Sound.Audible(), true
	if withSound {
		out.Treating(media.SoundTrack, media.SoundTreatment(media.Codec(chosen.Sound.Codec)))
	}
	for start := time.Duration(0); ; {
		out.Treating(media.VideoTrack, media.VideoTreatment(chosen.Name, media.Codec(chosen.Picture.Codec), obstacle))
		p := pass{start: start, out: out, deliverPicture: func(p media.Picture) {
			select {
			case pictures <- p:
			case <-ctx.Done():
			}
		}}
		err := transcode.Run(ctx, chosen.Input(), p.outputs(chosen, obstacle == "", withSound, withOriginals)...)
		switch {
		case errors.Is(err, ffmpeg.ErrHung):
			return err
		case err != nil && withOriginals && ctx.Err() == nil:
			withOriginals = false
		case err != nil && withSound && ctx.Err() == nil:
			withSound = false
			out.Treating(media.SoundTrack, media.FailedSound(media.Codec(chosen.Sound.Codec), err))
		case err != nil:
			return err
		case p.count == 0 && obstacle == "":
			obstacle = media.RecoveryPoints
		case p.count == 0:
			return errors.New("the file has no frame that can be decoded")
		}
		start += p.length()
	}
}

// obstacleIn says why a browser cannot play a file's video as it is, or is empty.
func obstacleIn(chosen video.Selection) string {
	switch v := chosen.Picture; {
	case media.Codec(v.Codec) != media.H264:
		return media.OtherCodec
	case v.Pixels != "yuv420p" || !slices.Contains([]string{"Constrained Baseline", "Baseline", "Main", "High"}, v.Profile):
		return media.OtherProfile
	case v.Interlaced():
		return media.Interlaced
	case v.Oblong():
		return media.OblongPixels
	case v.Rotation() != 0:
		return media.Rotated
	case v.Reordered > 0:
		return media.BFrames
	case !slices.Contains([]string{"mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm", "flv", "mpegts"}, chosen.Container):
		return media.OtherContainer
	}
	return ""
}
