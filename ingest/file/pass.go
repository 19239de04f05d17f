package file

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"signwire/ingest"
	"signwire/ingest/media"
	"signwire/ingest/transcode"
	"signwire/internal/video"
)

// pass is one reading of a file, whose first picture is shown at start.
type pass struct {
	start          time.Duration
	deliverPicture func(media.Picture)
	out            *ingest.Output

	// Guards the rest, and is not held while a picture waits for its turn.
	mutex       sync.Mutex
	count       int
	first, last time.Duration
	// What came before the first picture, and so has no time yet.
	early []func()
}

func (p *pass) outputs(chosen video.Selection, untouched, withSound, withOriginals bool) []transcode.Output {
	// ffmpeg would move each output on its own to keep its times above zero.
	offset := []string{"-output_ts_offset", "60"}
	codec := transcode.Encoding()
	if untouched {
		codec = []string{"-c:v", "copy"}
	}
	var original media.Codec
	var copied []string
	if withOriginals {
		original, copied = originalsOf(chosen, untouched)
	}
	outputs := []transcode.Output{transcode.Pictures(chosen.Picture.Index, slices.Concat(offset, codec), func(next media.Picture) {
		next.Original = original
		p.picture(next)
	})}
	if withSound {
		outputs = append(outputs, transcode.Sounds(chosen.Sound.Index, offset, p.sound))
	}
	if len(copied) > 0 {
		outputs = append(outputs, transcode.Copies(slices.Concat(offset, copied), p.original))
	}
	return outputs
}

// originalsOf returns the options that map the streams that outputs can carry as they are, and the codec of the picture
// if that is among them. A picture whose rotation or shape only its container may hold is not.
func originalsOf(chosen video.Selection, untouched bool) (picture media.Codec, options []string) {
	v, inTransport := chosen.Picture, chosen.Container == "mpegts"
	if !untouched && media.Codec(v.Codec).Broadcast() && v.Rotation() == 0 && (inTransport || !v.Oblong()) {
		picture, options = media.Codec(v.Codec), []string{"-map", fmt.Sprint("0:", v.Index)}
	}
	if media.Codec(chosen.Sound.Codec).Broadcast() {
		options = append(options, "-map", fmt.Sprint("0:", chosen.Sound.Index))
	}
	// In a multiplex, other programmes' subtitles would come too. ffmpeg refuses an output that may have no stream.
	if inTransport && chosen.Name == "" && len(options) > 0 {
		options = append(options, "-map", "0:s?")
	}
	return picture, options
}

func (p *pass) picture(next media.Picture) {
	if next, begun := p.place(next); begun {
		p.deliverPicture(next)
	}
}

func (p *pass) place(next media.Picture) (_ media.Picture, begun bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.count == 0 {
		if !next.Keyframe {
			return next, false
		}
		p.first = next.Time
		for _, deliver := range p.early {
			deliver()
		}
		p.early = nil
	}
	p.count, p.last = p.count+1, next.Time
	next.Time += p.start - p.first
	return next, true
}

func (p *pass) sound(s media.Sound) {
	p.onceBegun(func() {
		if s.Time >= p.first {
			p.out.Sound(media.Sound{Opus: s.Opus, Time: s.Time + p.start - p.first})
		}
	})
}

func (p *pass) original(frame media.Frame) {
	p.onceBegun(func() {
		if frame.Time >= p.first || frame.IsPicture() {
			frame.Time += p.start - p.first
			p.out.Original(frame)
		}
	})
}

// onceBegun calls deliver with the mutex held, as soon as the first picture's time is known.
func (p *pass) onceBegun(deliver func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.count > 0 {
		deliver()
	} else if len(p.early) < ingest.MaxWaitingSounds {
		p.early = append(p.early, deliver)
	}
}

func (p *pass) length() time.Duration {
	if p.count == 0 {
		return 0
	}
	lastFrame := (p.last - p.first) / time.Duration(max(p.count-1, 1))
	return max(p.last-p.first+lastFrame, shortestPass)
}
