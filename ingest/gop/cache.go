package gop

import (
	"slices"
	"sync"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// The limits of one group hold ten seconds at 20 Mbit/s and 60 frames a second, and fit in one answer on the bus.
	maxBytes  = 30 << 20
	maxFrames = 1000
	// All groups together hold as much as a captioner's delay does.
	maxKeptBytes = 256 << 20
	// A page takes more groups until it has this much.
	pageBytes = 2 << 20
)

// Cache is safe for concurrent use, and its zero value is ready. Past its limits it is empty until the next keyframe.
type Cache struct {
	mutex  sync.Mutex
	groups []group
	bytes  int
}

// group is a keyframe and the frames that follow from it.
type group struct {
	frames []*pb.Video
	bytes  int
}

func (g group) end() time.Duration { return timeOf(g.frames[len(g.frames)-1]) }

func timeOf(video *pb.Video) time.Duration { return video.GetHeader().GetMediaTime().AsDuration() }

// Add takes the next frame, which must not change afterwards. The cache keeps what is needed to show the picture of
// a delay ago.
func (c *Cache) Add(video *pb.Video, delay time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if video.GetKeyframe() {
		at := timeOf(video)
		for len(c.groups) > 0 && (c.groups[0].end() <= at-delay || c.groups[0].end() > at || c.bytes > maxKeptBytes) {
			c.bytes -= c.groups[0].bytes
			c.groups = slices.Delete(c.groups, 0, 1)
		}
		c.groups = append(c.groups, group{})
	} else if len(c.groups) == 0 {
		return
	}
	last := &c.groups[len(c.groups)-1]
	last.frames = append(last.frames, video)
	last.bytes += len(video.GetData())
	c.bytes += len(video.GetData())
	if last.bytes > maxBytes || len(last.frames) > maxFrames {
		c.groups, c.bytes = nil, 0
	}
}

// Frames returns the last keyframe and the frames since, or nothing.
func (c *Cache) Frames() []*pb.Video {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.groups) == 0 {
		return nil
	}
	return slices.Clone(c.groups[len(c.groups)-1].frames)
}

// Page returns some whole groups, the first of which has the first frame at or after a media time. With no such frame it
// returns nothing.
func (c *Cache) Page(from time.Duration) (frames []*pb.Video) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	size := 0
	for _, g := range c.groups {
		if g.end() < from {
			continue
		}
		size += g.bytes
		if frames != nil && size > pageBytes {
			break
		}
		frames = append(frames, g.frames...)
	}
	return frames
}
