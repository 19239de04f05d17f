package file

import (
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
	deliverSound   func(media.Sound)

	// Guards the rest, and is not held while a picture waits for its turn.
	mutex       sync.Mutex
	count       int
	first, last time.Duration
	// Sound that came before the first picture, and so has no time yet.
	early []media.Sound
}

func (p *pass) outputs(chosen video.Selection, untouched, withSound bool) []transcode.Output {
	// ffmpeg would move each output on its own to keep its times above zero.
	offset := []string{"-output_ts_offset", "60"}
	codec := transcode.Encoding()
	if untouched {
		codec = []string{"-c:v", "copy"}
	}
	outputs := []transcode.Output{transcode.Pictures(chosen.Picture.Index, slices.Concat(offset, codec), p.picture)}
	if withSound {
		outputs = append(outputs, transcode.Sounds(chosen.Sound.Index, offset, p.sound))
	}
	return outputs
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
		for _, s := range p.early {
			p.placeSound(s)
		}
	}
	p.count, p.last = p.count+1, next.Time
	next.Time += p.start - p.first
	return next, true
}

func (p *pass) sound(s media.Sound) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.count > 0 {
		p.placeSound(s)
	} else if len(p.early) < ingest.MaxWaitingSounds {
		p.early = append(p.early, s)
	}
}

func (p *pass) placeSound(s media.Sound) {
	if s.Time >= p.first {
		p.deliverSound(media.Sound{Opus: s.Opus, Time: s.Time + p.start - p.first})
	}
}

func (p *pass) length() time.Duration {
	if p.count == 0 {
		return 0
	}
	lastFrame := (p.last - p.first) / time.Duration(max(p.count-1, 1))
	return max(p.last-p.first+lastFrame, shortestPass)
}
