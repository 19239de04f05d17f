package gop

import (
	"slices"
	"sync"

	pb "signwire/proto/signwire/v1"
)

// The limits hold ten seconds at 20 Mbit/s and 60 frames a second, and fit in one answer on the bus.
const (
	maxBytes  = 30 << 20
	maxFrames = 1000
)

// Cache is safe for concurrent use, and its zero value is ready. Past its limits it is empty until the next keyframe.
type Cache struct {
	mutex  sync.Mutex
	frames []*pb.Video
	bytes  int
}

// Add takes the next frame, which must not change afterwards.
func (c *Cache) Add(video *pb.Video) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if video.GetKeyframe() {
		c.frames, c.bytes = nil, 0
	} else if len(c.frames) == 0 {
		return
	}
	c.frames, c.bytes = append(c.frames, video), c.bytes+len(video.GetData())
	if c.bytes > maxBytes || len(c.frames) > maxFrames {
		c.frames = nil
	}
}

// Frames returns the last keyframe and the frames since, or nothing.
func (c *Cache) Frames() []*pb.Video {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.frames)
}
