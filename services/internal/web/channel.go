package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	"signwire/internal/subtitle"
	"signwire/internal/whep"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
)

// topic is a stream of messages. The names of the first two are the labels of the data channels that carry them.
type topic string

const (
	captionsTopic topic = "captions"
	trackingTopic topic = "tracking"
	eventsTopic   topic = "events"

	// listenerQueue holds the largest burst of poses three times over.
	listenerQueue = 256
	// The most cues that a newcomer is given. Only those not yet cleared are kept, which is a few.
	mostCurrent = 16
)

// Channel is what one channel has on air. It is safe for concurrent use, and never waits for a viewer.
type Channel struct {
	bus     bus.Channel
	origin  subtitle.Origin
	metrics *telemetry.Metrics
	stream  *whep.Stream

	mutex     sync.Mutex
	listeners map[chan []byte]topic
	status    statusMessage
	now       time.Duration
	current   []*pb.Cue
	signers   subtitle.SignerSampler
	scenes    subtitle.SceneSampler
}

// NewChannel starts with its feed down.
func NewChannel(record bus.Channel, media *whep.Server, metrics *telemetry.Metrics) *Channel {
	origin := subtitle.Origin{Channel: record.Name()}
	c := &Channel{
		bus: record, origin: origin, metrics: metrics, listeners: map[chan []byte]topic{},
		status:  statusMessage{Type: "status", Notice: captioner.FeedDown},
		signers: subtitle.SignerSampler{Origin: origin}, scenes: subtitle.SceneSampler{Origin: origin},
	}
	c.stream = media.NewStream(audience{c})
	metrics.Viewers(record.Name(), 0)
	return c
}

// Video airs a frame. After a loss it must be given a keyframe.
func (c *Channel) Video(video *pb.Video) {
	c.stream.Write(video)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	at := video.GetHeader().GetMediaTime().AsDuration()
	if at < c.now {
		c.current, c.signers = nil, subtitle.SignerSampler{Origin: c.origin}
	}
	c.now = at
}

// Now returns the media time of the frame on air.
func (c *Channel) Now() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.now
}

// Cue airs a cue.
func (c *Channel) Cue(cue *pb.Cue) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.current = slices.DeleteFunc(c.current, func(old *pb.Cue) bool { return old.GetId() == cue.GetId() || c.cleared(old) })
	c.current = append(c.current[max(0, len(c.current)+1-mostCurrent):], cue)
	c.send(func() any { return cueMessageOf(c.origin, cue) }, captionsTopic, eventsTopic)
}

// Pose airs where the signer is, and for those who ask, all that the tracker saw.
func (c *Channel) Pose(pose *pb.Pose) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if signer, due := c.signers.Sample(pose); due {
		c.send(func() any { return signer }, eventsTopic)
	}
	c.send(func() any { return poseMessageOf(pose) }, trackingTopic)
}

// Word airs a sign or a finished spelling. One without text was withheld as unfit to show, and so are its letters.
func (c *Channel) Word(word *pb.Word) {
	if word.GetText() == "" {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.send(func() any {
		if word.GetSign() != nil {
			return c.origin.Sign(word.GetSign())
		}
		object := c.origin.Spelling(word)
		// Nobody has checked the other readings for swear words.
		object.Alternatives = nil
		return object
	}, eventsTopic)
}

// Scene airs the scene's words, if they have changed.
func (c *Channel) Scene(scene *pb.Scene) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if object, due := c.scenes.Sample(scene); due {
		c.send(func() any { return object }, eventsTopic)
	}
}

// Letters airs a word that is still being spelled, for those who watch the tracking. Its text is its letters,
// less any that would make a swear word.
func (c *Channel) Letters(word *pb.Word) {
	spelling := word.GetSpelling()
	if spelling == nil || spelling.GetFinal() {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.send(func() any {
		return lettersMessage{Type: "letters", RTP: whep.RTPTime(spelling.GetEnd().AsDuration()), Letters: word.GetText()}
	}, trackingTopic)
}

// Notice tells viewers the channel's state, if it has changed.
func (c *Channel) Notice(notice captioner.Notice, lost []pb.Ability, testSignal bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if degraded := abilityNames(lost); notice != c.status.Notice || testSignal != c.status.TestSignal || !slices.Equal(degraded, c.status.Degraded) {
		c.status.Notice, c.status.Degraded, c.status.TestSignal = notice, degraded, testSignal
		c.send(func() any { return c.status }, captionsTopic)
	}
}

func (c *Channel) currentStatus() statusMessage {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.status
}

func (c *Channel) cleared(cue *pb.Cue) bool {
	return cue.GetText() == "" || cue.GetClear().AsDuration() <= c.now
}

// send builds a message only if someone listens. The caller holds the mutex.
func (c *Channel) send(build func() any, topics ...topic) {
	var data []byte
	for queue, wanted := range c.listeners {
		if !slices.Contains(topics, wanted) {
			continue
		}
		if data == nil {
			data = encode(build())
		}
		select {
		case queue <- data:
		default:
			c.metrics.Dropped(c.bus.Name(), string(wanted), "slow_viewer")
		}
	}
}

// listen queues a topic's messages until ctx is done, starting with what is on screen now.
func (c *Channel) listen(ctx context.Context, wanted topic) <-chan []byte {
	queue := make(chan []byte, listenerQueue)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if wanted == captionsTopic {
		queue <- encode(c.status)
	}
	if scene, found := c.scenes.Current(); found && wanted == eventsTopic {
		queue <- encode(scene)
	}
	for _, cue := range c.current {
		if wanted != trackingTopic && !c.cleared(cue) {
			queue <- encode(cueMessageOf(c.origin, cue))
		}
	}
	c.listeners[queue] = wanted
	context.AfterFunc(ctx, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		delete(c.listeners, queue)
	})
	return queue
}

// audience is a channel as its WHEP stream sees it.
type audience struct{ *Channel }

func (a audience) Live() bool                 { return a.currentStatus().Notice != captioner.FeedDown }
func (a audience) Viewers(change int)         { a.metrics.Viewers(a.bus.Name(), change) }
func (a audience) Sent(latency time.Duration) { a.metrics.VideoSent(a.bus.Name(), latency) }
func (a audience) Dropped()                   { a.metrics.Dropped(a.bus.Name(), string(bus.Video), "slow_viewer") }

func (a audience) Messages(ctx context.Context, label string) <-chan []byte {
	if wanted := topic(label); wanted == captionsTopic || wanted == trackingTopic {
		return a.listen(ctx, wanted)
	}
	return nil
}
