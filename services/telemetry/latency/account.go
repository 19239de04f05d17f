package latency

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
)

const (
	shareInterval = 500 * time.Millisecond
	// A machine that is too slow makes every cue late, so only a few a minute are logged.
	lateInterval = 20 * time.Second
	lateBurst    = 3
)

// accounting is the work on cues that no viewer should wait for.
type accounting struct {
	*Recorder
	exporter telemetry.Tracer
	log      *slog.Logger
	late     *rate.Limiter
	unlogged int
}

// Run counts, logs and exports the cues that this replica makes, and shares its players' reports, until ctx is done.
func (r *Recorder) Run(ctx context.Context, tracer telemetry.Tracer, log *slog.Logger) {
	r.mutex.Lock()
	r.tracer = tracer
	r.mutex.Unlock()
	a := &accounting{Recorder: r, exporter: tracer, log: log.With("channel", r.bus.Name()), late: rate.NewLimiter(rate.Every(lateInterval), lateBurst)}
	others, err := bus.Subscribe[pb.Shown](ctx, r.bus, bus.Shown, cuesKept)
	if err != nil && ctx.Err() == nil {
		a.log.Warn("the viewers of other replicas are left out of waterfalls", "error", err)
	}
	publisher, ticker := r.bus.Publisher(bus.Shown), time.NewTicker(shareInterval)
	defer ticker.Stop()
	for {
		select {
		case s := <-r.made:
			a.sent(s)
		case delivery := <-others:
			a.shown(delivery.Message)
		case <-ticker.C:
			for _, shown := range r.unshared() {
				publisher.Publish(shown)
				a.shown(shown)
			}
		case <-ctx.Done():
			for len(r.made) > 0 {
				a.sent(<-r.made)
			}
			return
		}
	}
}

func (a *accounting) sent(s *sending) {
	cue, way, channel := s.cue, s.way(), a.bus.Name()
	if !s.typed() {
		a.metrics.CueLatency(channel, cue.GetFinal(), s.latency, s.traceID)
		a.metrics.CueConfidence(cue)
		a.countSteps(way, s.traceID)
	}
	a.export(s, s.latency)

	latency, cause := s.latency.Round(time.Millisecond), way.Cause()
	a.log.Debug("sent a cue", "id", cue.GetId(), "text", cue.GetText(), "final", cue.GetFinal(), "latency", latency, "trace_id", s.traceID)
	if !a.exporter.Slow(s.latency) {
		return
	}
	if !a.late.Allow() {
		a.unlogged++
		return
	}
	a.log.Warn("a cue was late", "id", cue.GetId(), "latency", latency, "cause", cause.Name, "took", time.Duration(cause.Length).Round(time.Millisecond),
		"on", cause.Replica, "unlogged", a.unlogged, "trace_id", s.traceID)
	a.unlogged = 0
}

func (a *accounting) countSteps(way telemetry.Waterfall, traceID string) {
	sums := map[[2]string]time.Duration{}
	for _, step := range way.Steps {
		name := string(step.Kind)
		if step.Kind == telemetry.InNATS {
			name = "transit"
		}
		if step.Kind != telemetry.Kept {
			sums[[2]string{step.Stage, name}] += time.Duration(step.Length)
		}
	}
	for name, took := range sums {
		a.metrics.CueStep(name[0], name[1], took, traceID)
	}
}

// shown also exports a cue that was sent in time, and was slow only on its way to a screen.
func (a *accounting) shown(shown *pb.Shown) {
	s := a.noteShown(shown)
	if s == nil || !s.mine {
		return
	}
	way := wayToScreen(s.cue, shown)
	a.export(s, max(way.Latency(), s.latency))
	if s.exported {
		a.exporter.ExportScreen(s.cue, shown, way)
	}
}

// export sends a cue's trace if it is to be kept, and those that it links to, each once.
func (a *accounting) export(s *sending, latency time.Duration) {
	if s.exported || !a.exporter.Keeps(s.cue, latency) {
		return
	}
	s.exported = true
	a.mutex.Lock()
	sources := slices.Concat(a.spellings, a.scenes)
	a.mutex.Unlock()
	for _, source := range sources {
		linked := func(link *pb.Link) bool { return link.GetTraceparent() == source.link.GetTraceparent() }
		if !source.exported && slices.ContainsFunc(s.cue.GetHeader().GetLinks(), linked) {
			source.exported = true
			a.exporter.ExportLinked(source.link, source.header)
		}
	}
	a.exporter.ExportCue(s.cue, s.way())
}
