package scene

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/pipeline"
	"signwire/services/stage"
	"signwire/services/telemetry"
	"signwire/translator/scene"
)

const (
	// While on-screen text is shed, every second backdrop is still read, so that a name strap is known within 3 s.
	// One fast word is enough to shed it, and that word is often the name.
	shedTextInterval = 1500 * time.Millisecond
	// A description rests this many times as long as it works, and so takes a quarter of a core.
	restRatio = 3
	// It also rests while it is shed, and after this long in all its shot is no longer worth describing.
	descriptionDeadline = 30 * time.Second
	shedRecheck         = 250 * time.Millisecond
)

// Run publishes the words in a channel's backdrops. Text is read from the newest one, and a description has a
// goroutine of its own, so that it never holds up a name strap.
func Run(ctx context.Context, w stage.Wiring, models *scene.Models) error {
	backdrops, err := bus.Subscribe[pb.Backdrop](ctx, w.Bus, bus.Backdrop, 1)
	if err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	sheds, err := stage.FollowShedding(ctx, w, &running)
	if err != nil {
		return err
	}
	s := newWatching(w, models, sheds)
	running.Go(func() { s.status.Run(ctx) })

	described, describing := make(chan scene.Description, 1), false
	for {
		select {
		case backdrop := <-backdrops:
			if !w.Accepts(bus.Backdrop, backdrop.Message) {
				continue
			}
			shot := s.read(backdrop)
			if shot != nil && describing {
				w.Dropped(kindDescription, "queue_full")
			} else if shot != nil {
				describing = true
				running.Go(func() { described <- s.describe(ctx, shot) })
			}
		case description := <-described:
			describing = false
			now := time.Now()
			s.publish(s.core.Add(description), now, now)
		case <-ctx.Done():
			return nil
		}
	}
}

// Descriptions are no messages, but are counted and timed as if they were.
const kindDescription bus.Kind = pipeline.Description

type watching struct {
	wiring             stage.Wiring
	models             *scene.Models
	sheds              stage.Shedding
	status             *stage.Reporter
	stamper, describer telemetry.Stamper

	// Owned by the goroutine that takes backdrops.
	core   *scene.Watcher
	scenes *bus.Publisher
	last   *pb.Header
	noText error
}

func newWatching(w stage.Wiring, models *scene.Models, sheds stage.Shedding) *watching {
	s := &watching{
		wiring: w, models: models, sheds: sheds, status: w.Reporter(pipeline.Scene).WorksOn("pictures"), core: scene.NewWatcher(models), scenes: w.Bus.Publisher(bus.Scene),
		stamper: w.Metrics.Stamper(w.Bus.Name(), pipeline.Scene), describer: w.Metrics.Stamper(w.Bus.Name(), pipeline.Description),
	}
	noText, noDescriptions := models.Missing()
	s.noText = noText
	s.status.Ability(pb.Ability_ABILITY_TEXT, noText)
	s.status.Ability(pb.Ability_ABILITY_DESCRIPTIONS, noDescriptions)
	return s
}

// read returns a shot if the picture is due for a description.
func (s *watching) read(backdrop bus.Delivery[*pb.Backdrop]) *scene.Shot {
	defer s.status.Work()()
	started := time.Now()
	since := stage.MediaTime(backdrop.Message) - s.last.GetMediaTime().AsDuration()
	if s.last != nil && since >= 0 && since < shedTextInterval && s.sheds(pb.Shed_SHED_TEXT) {
		s.wiring.Dropped(bus.Backdrop, "overload")
		return nil
	}
	s.last = backdrop.Message.GetHeader()
	var seen scene.Seen
	err := s.wiring.Contain(func() (err error) {
		seen, err = s.core.Read(backdrop.Message)
		return err
	})
	s.status.Ability(pb.Ability_ABILITY_TEXT, cmp.Or(s.noText, err))
	s.publish(seen.Scene, backdrop.Received, started)
	return seen.Shot
}

func (s *watching) publish(seen *pb.Scene, received, started time.Time) {
	if seen != nil {
		seen.Header = s.stamper.Follow(s.last, received, started)
		s.scenes.Publish(seen)
	}
}

// describe gives an empty description when it fails or is shed.
func (s *watching) describe(ctx context.Context, shot *scene.Shot) scene.Description {
	ctx, cancel := context.WithTimeout(ctx, descriptionDeadline)
	defer cancel()
	asked := time.Now()
	woke := asked
	rest := func() error {
		for pause := restRatio * time.Since(woke); ; pause = shedRecheck {
			select {
			case <-time.After(pause):
			case <-ctx.Done():
				return ctx.Err()
			}
			woke = time.Now()
			if !s.sheds(pb.Shed_SHED_DESCRIPTIONS) {
				return nil
			}
		}
	}
	// Resting first also keeps the model from loading on a busy machine.
	description, started, err := scene.Description{}, asked, rest()
	if err == nil {
		started = woke
		description, err = s.models.Describe(ctx, shot, rest)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		s.wiring.Dropped(kindDescription, "overload")
	case ctx.Err() == nil:
		s.describer.Observe(asked, started, time.Now())
		s.status.Ability(pb.Ability_ABILITY_DESCRIPTIONS, err)
	}
	return description
}
