package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/captioner/whep"
	pb "signwire/proto/signwire/v1"
	"signwire/services/health"
	"signwire/services/telemetry"
)

// topic is a stream of messages. The names of the first two are the labels of the data channels that carry them.
type topic string

const (
	captionsTopic topic = "captions"
	trackingTopic topic = "tracking"
	eventsTopic   topic = "events"

	// listenerQueue holds the largest burst of poses three times over.
	listenerQueue = 256
)

type listener struct {
	topic topic
	// The serial of the last final cue that it had before it came here, or 0.
	had uint64
}

// Outlet hands a picture and its captions to all who watch it. It is safe for concurrent use, and never waits for them.
type Outlet struct {
	origin  subtitle.Origin
	metrics *telemetry.Metrics
	stream  *whep.Stream

	mutex     sync.Mutex
	listeners map[chan []byte]listener
	status    statusMessage
	now       time.Duration
	recent    []recentCue
	recapped  bool
	signers   subtitle.SignerSampler
	scenes    subtitle.SceneSampler
	// No cue of signing up to this moment airs.
	privateUntil time.Time
}

func newOutlet(origin subtitle.Origin, metrics *telemetry.Metrics) *Outlet {
	return &Outlet{
		origin: origin, metrics: metrics, listeners: map[chan []byte]listener{},
		status:  statusMessage{Type: "status", Notice: captioner.FeedDown},
		signers: subtitle.SignerSampler{Origin: origin}, scenes: subtitle.SceneSampler{Origin: origin},
	}
}

// Video airs a frame. After a loss it must be given a keyframe.
func (o *Outlet) Video(video *pb.Video) {
	o.stream.Write(video)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	at := video.GetHeader().GetMediaTime().AsDuration()
	if at < o.now {
		o.signers = subtitle.SignerSampler{Origin: o.origin}
		for i := range o.recent {
			o.recent[i].past = true
		}
	}
	o.now = at
}

// Audio airs a packet of sound.
func (o *Outlet) Audio(audio *pb.Audio) { o.stream.WriteAudio(audio) }

// Now returns the media time of the frame on air.
func (o *Outlet) Now() time.Duration {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.now
}

// Pose airs where the signer is, and for those who ask, all that the tracker saw.
func (o *Outlet) Pose(pose *pb.Pose) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if signer, due := o.signers.Sample(pose); due {
		o.send(func() any { return signer }, eventsTopic)
	}
	o.send(func() any { return poseMessageOf(pose) }, trackingTopic)
}

// Word airs a sign or a finished spelling.
func (o *Outlet) Word(word *pb.Word) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.send(func() any {
		if word.GetSign() != nil {
			return o.origin.Sign(word.GetSign())
		}
		object := o.origin.Spelling(word)
		// The other readings are for the operator.
		object.Alternatives = nil
		return object
	}, eventsTopic)
}

// Scene airs the scene's words, if they have changed.
func (o *Outlet) Scene(scene *pb.Scene) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.scene(scene)
}

func (o *Outlet) scene(scene *pb.Scene) {
	if object, due := o.scenes.Sample(scene); due {
		o.send(func() any { return object }, eventsTopic)
	}
}

// Letters airs a word that is still being spelled, for those who watch the tracking. Its text is its letters,
// less any that would make a swear word.
func (o *Outlet) Letters(word *pb.Word) {
	spelling := word.GetSpelling()
	if spelling == nil || spelling.GetFinal() {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.send(func() any {
		return lettersMessage{Type: "letters", RTP: whep.RTPTime(spelling.GetEnd().AsDuration()), Letters: word.GetText()}
	}, trackingTopic)
}

// Notice tells viewers the channel's state, if it has changed.
func (o *Outlet) Notice(notice captioner.Notice, lost []pb.Ability, testSignal bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if degraded := health.AbilityNames(lost); notice != o.status.Notice || testSignal != o.status.TestSignal || !slices.Equal(degraded, o.status.Degraded) {
		o.status.Notice, o.status.Degraded, o.status.TestSignal = notice, degraded, testSignal
		o.send(func() any { return o.status }, captionsTopic)
	}
}

func (o *Outlet) currentStatus() statusMessage {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.status
}

// send builds a message only if someone listens. The caller holds the mutex.
func (o *Outlet) send(build func() any, wanted topic) {
	var data []byte
	for queue, to := range o.listeners {
		if to.topic != wanted {
			continue
		}
		if data == nil {
			data = encode(build())
		}
		o.offer(queue, wanted, data)
	}
}

func (o *Outlet) offer(queue chan []byte, wanted topic, data []byte) {
	select {
	case queue <- data:
	default:
		o.metrics.Dropped(o.origin.Channel, string(wanted), "slow_viewer")
	}
}

// listen queues a topic's messages until ctx is done, starting with what is on screen now.
func (o *Outlet) listen(ctx context.Context, wanted topic) <-chan []byte {
	return o.resume(ctx, listener{topic: wanted})
}

func (o *Outlet) resume(ctx context.Context, to listener) <-chan []byte {
	queue := make(chan []byte, listenerQueue)
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if to.topic == captionsTopic {
		queue <- encode(o.status)
	}
	if scene, found := o.scenes.Current(); found && to.topic == eventsTopic {
		queue <- encode(scene)
	}
	for _, recent := range o.recent {
		if to.wants(recent.cue, !o.onScreen(recent)) {
			queue <- to.message(encode(cueMessageOf(o.origin, recent.cue)), recent.cue)
		}
	}
	o.listeners[queue] = to
	context.AfterFunc(ctx, func() {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		delete(o.listeners, queue)
	})
	return queue
}
