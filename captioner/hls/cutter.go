package hls

import (
	"cmp"
	"slices"
	"sync"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// Each slot of media time starts one segment. It is a little over 2 s, so that each holds a keyframe if those come
	// every 2 s, or every 60 frames at 29.97 a second.
	slot = 2050 * time.Millisecond
	// Target is the playlists' target duration. A segment is shorter than two slots.
	Target = 4 * time.Second

	// Sound can come this long after its picture. A segment then goes without it.
	maxSoundLag = time.Second
	// A picture that is asked for starts at its last keyframe, and the sound since then has come already.
	soundKept = 12 * time.Second
	// Two hosts' readings of when one frame came differ by less than this.
	captureDoubt = time.Second
)

// cutter makes segments of frames and sound. A segment starts at the first keyframe of its slot, or else at the slot's
// first frame. So where it starts and what it is numbered do not depend on when the cutter began.
//
// No segment follows a discontinuity, since a replica that began later could not count those. The timestamps are media
// time, which runs on through an outage, and the outage's slots become gaps. The zero value is ready to use.
type cutter struct {
	// Those of the segment that is next to be cut, and all since.
	frames []*pb.Video
	sounds []sound
	number int64
	start  time.Duration
	format format
}

func mediaTime(frame *pb.Video) time.Duration { return frame.GetHeader().GetMediaTime().AsDuration() }

func captureTime(frame *pb.Video) time.Time { return frame.GetHeader().GetCaptureTime().AsTime() }

// addSound keeps a unit of sound for its segment. It takes the place of any that are not earlier.
func (c *cutter) addSound(next sound) {
	c.sounds = append(c.sounds[c.soundsBefore(next.start-soundKept):c.soundsBefore(next.start)], next)
}

func (c *cutter) soundsBefore(at time.Duration) int {
	count, _ := slices.BinarySearchFunc(c.sounds, at, func(s sound, at time.Duration) int { return cmp.Compare(s.start, at) })
	return count
}

// addFrame reports whether the channel's clock has started again, so that no segment to come follows those before.
func (c *cutter) addFrame(frame *pb.Video) (restarted bool) {
	if len(c.frames) > 0 {
		last := c.frames[len(c.frames)-1]
		if mediaTime(frame) > mediaTime(last) {
			c.frames = append(c.frames, frame)
			return false
		}
		if captureTime(frame).Sub(captureTime(last)) < captureDoubt {
			return false // The frame has come before.
		}
		c.frames, restarted = nil, true
	}
	if frame.GetKeyframe() && c.format.takePicture(frame) {
		c.frames, c.start = []*pb.Video{frame}, mediaTime(frame)
		c.number = int64(c.start / slot)
	}
	return restarted
}

// cut returns the next segment, or nil if it is not yet whole.
func (c *cutter) cut() *Segment {
	if len(c.frames) == 0 {
		return nil
	}
	newest := mediaTime(c.frames[len(c.frames)-1])
	end, known := c.startOf(c.number+1, newest)
	soundCount := c.soundsBefore(end)
	if !known || soundCount == len(c.sounds) && newest < end+maxSoundLag {
		return nil
	}
	frameCount := slices.IndexFunc(c.frames, func(frame *pb.Video) bool { return mediaTime(frame) >= end })
	segment := &Segment{Number: c.number, Start: c.start, End: end, Date: captureTime(c.frames[0]).Add(c.start - mediaTime(c.frames[0]))}
	c.fill(segment, c.frames[:frameCount], slices.Clone(c.sounds[c.soundsBefore(c.start):soundCount]))
	c.frames, c.sounds = slices.Clone(c.frames[frameCount:]), c.sounds[soundCount:]
	c.number, c.start = c.number+1, end
	return segment
}

// startOf says where a segment starts, once the frames up to the newest show that.
func (c *cutter) startOf(number int64, newest time.Duration) (start time.Duration, known bool) {
	from, to := time.Duration(number)*slot, time.Duration(number+1)*slot
	var first time.Duration
	for _, frame := range c.frames {
		at := mediaTime(frame)
		if at < from || at >= to {
			continue
		}
		if frame.GetKeyframe() {
			return at, true
		}
		first = cmp.Or(first, at)
	}
	return cmp.Or(first, from), newest >= to
}

// fill gives a segment its format and its file.
func (c *cutter) fill(segment *Segment, frames []*pb.Video, sounds []sound) {
	if len(frames) > 0 && frames[0].GetKeyframe() {
		c.format.takePicture(frames[0])
	}
	if len(sounds) > 0 {
		c.format.sound = sounds[0].config
	}
	segment.format = c.format
	if len(frames) == 0 {
		return
	}
	for _, frame := range frames {
		segment.size += len(frame.GetData())
	}
	for _, s := range sounds {
		segment.size += len(s.unit)
	}
	segment.Bytes = sync.OnceValues(func() ([]byte, error) { return fragment(segment, frames, sounds) })
}
