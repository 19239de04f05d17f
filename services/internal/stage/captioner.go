package stage

import (
	"context"
	"sync"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/web"
)

const (
	smallQueue     = 64
	noticeInterval = 250 * time.Millisecond
	// A sentence this far behind the picture, as after an outage, goes into the record but not on screen.
	longestDelay = 10 * time.Second
)

// Captioner lays a channel's sentences out as cues, stores each, and then airs it with the video.
func Captioner(ctx context.Context, w Wiring, air *web.Channel, tracer telemetry.Tracer) error {
	poses, err := bus.Subscribe[pb.Pose](ctx, w.Bus, bus.Pose, poseQueue)
	if err != nil {
		return err
	}
	resolutions, err := bus.Subscribe[pb.Resolution](ctx, w.Bus, bus.Resolution, smallQueue)
	if err != nil {
		return err
	}
	statuses, err := bus.Subscribe[pb.Status](ctx, w.Bus, bus.Status, smallQueue)
	if err != nil {
		return err
	}
	c := &captioning{
		wiring: w, air: air, tracer: tracer, status: w.reporter(NameCaptioner),
		stamper: w.Metrics.Stamper(w.Bus.Name(), NameCaptioner), record: w.Bus.Publisher(bus.Cue),
		monitor: captioner.NewMonitor(
			captioner.Stage{Name: NameTracker}, captioner.Stage{Name: NameTranslator}, captioner.Stage{Name: NameCaptioner},
			captioner.Stage{Name: NameFsdetect, Gives: []pb.Ability{pb.Ability_ABILITY_FINGERSPELLING}},
			captioner.Stage{Name: NameScene, Gives: []pb.Ability{pb.Ability_ABILITY_TEXT, pb.Ability_ABILITY_DESCRIPTIONS}, Optional: true},
		),
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() { c.status.run(ctx) })
	running.Go(func() {
		bus.Consume(ctx, w.Bus, bus.Sentence, NameCaptioner, func(d bus.Delivery[*pb.Sentence]) { c.sentence(ctx, d) }, c.status.result)
	})
	running.Go(func() {
		ticker := time.NewTicker(noticeInterval)
		defer ticker.Stop()
		for {
			select {
			case delivery := <-poses:
				air.Pose(delivery.Message)
				c.note(func(time.Time) { c.monitor.Pose(delivery.Message) })
			case delivery := <-resolutions:
				if scene := delivery.Message.GetScene(); scene != nil {
					air.Scene(scene)
				} else {
					air.Word(delivery.Message.GetWord())
				}
			case delivery := <-statuses:
				c.stageStatus(delivery.Message)
			case <-ticker.C:
				c.note(func(time.Time) {})
			case <-ctx.Done():
				return
			}
		}
	})
	// Video has a goroutine of its own, so that it never waits for captions or the record.
	return followVideo(ctx, w, func(video *pb.Video, _ arrival) {
		air.Video(video)
		c.note(c.monitor.Video)
	})
}

type captioning struct {
	wiring  Wiring
	air     *web.Channel
	tracer  telemetry.Tracer
	status  *reporter
	stamper telemetry.Stamper

	// Owned by the goroutine that takes sentences.
	record    *bus.Publisher
	layout    captioner.Layout
	cursor    bus.Cursor
	lastTrace string

	mutex      sync.Mutex
	monitor    *captioner.Monitor
	testSignal bool
}

// note changes what the monitor knows, and tells viewers what follows from it.
func (c *captioning) note(change func(now time.Time)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	change(now)
	c.air.Notice(c.monitor.Notice(now), c.monitor.Lost(now), c.testSignal)
}

func (c *captioning) stageStatus(status *pb.Status) {
	c.wiring.Health.Report(c.wiring.Bus.Name(), status)
	c.note(func(now time.Time) {
		c.monitor.Status(status, now)
		if status.GetStage() == NameIngest {
			c.testSignal = status.GetTestSignal()
		}
	})
}

func (c *captioning) sentence(ctx context.Context, delivery bus.Delivery[*pb.Sentence]) {
	sentence, started := delivery.Message, time.Now()
	if c.cursor.Advance(sentence.GetHeader()) == bus.Rewind {
		c.layout = captioner.Layout{}
	}
	for _, word := range sentence.GetWords() {
		c.air.Letters(word)
	}

	now := mediaTime(sentence)
	if onAir := c.air.Now(); onAir-now < longestDelay {
		now = max(now, onAir)
	}
	skipped := c.layout.Skipped()
	for _, cue := range c.layout.Sentence(sentence, now) {
		cue.Header = c.stamper.Follow(sentence.GetHeader(), delivery.Received, started)
		// One frame can lead to several cues, and each has a trace of its own.
		if frameTrace := cue.Header.Traceparent; frameTrace == c.lastTrace {
			cue.Header.Traceparent = telemetry.NewTraceparent()
		} else {
			c.lastTrace = frameTrace
		}
		if c.record.Store(ctx, cue, c.status.result) != nil {
			return
		}
		c.send(cue)
	}
	for range c.layout.Skipped() - skipped {
		c.wiring.dropped(bus.Cue, "reading_speed")
		c.note(c.monitor.Skipped)
	}
}

func (c *captioning) send(cue *pb.Cue) {
	c.note(func(time.Time) { c.monitor.Cue(cue) })
	c.air.Cue(cue)
	sent := time.Now()
	c.wiring.Metrics.CueSent(cue, sent)
	c.tracer.Cue(cue, sent)
	c.wiring.Log.Debug("sent a cue", "channel", c.wiring.Bus.Name(), "id", cue.GetId(), "text", cue.GetText(),
		"final", cue.GetFinal(), "trace_id", telemetry.TraceID(cue.GetHeader()))
}
