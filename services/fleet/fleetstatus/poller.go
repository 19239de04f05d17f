package fleetstatus

import (
	"context"
	"crypto/rand"
	"maps"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
)

const (
	// The time between two roll calls, and the longest that one waits for answers.
	callInterval = 2 * time.Second
	// A process that has stopped answering is listed as silent for this long.
	silentFor = 20 * time.Second
)

// Poller is one process's part in roll calls. It is safe for concurrent use.
type Poller struct {
	bus      *bus.Bus
	metrics  *telemetry.Metrics
	stages   []string
	now      func() time.Time
	instance string

	mutex sync.Mutex
	// By instance.
	known map[string]member
}

type member struct {
	presence *pb.Presence
	heard    time.Time
}

// New takes the stages that the process runs, and the clock by which they stamp messages.
func New(b *bus.Bus, metrics *telemetry.Metrics, stages []string, now func() time.Time) *Poller {
	return &Poller{bus: b, metrics: metrics, stages: stages, now: now, instance: rand.Text(), known: map[string]member{}}
}

// Run answers roll calls and keeps the figures that they ask for, until ctx is done. With calls it also calls the roll,
// and so measures the other replicas' clocks.
func (p *Poller) Run(ctx context.Context, calls bool) error {
	if err := p.bus.AnswerRollCalls(ctx, p.answer); err != nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { p.metrics.Run(ctx) })
	for calls && ctx.Err() == nil {
		round, cancel := context.WithTimeout(ctx, callInterval)
		_ = p.call(round, &pb.RollCall{}, func(*pb.Presence) bool { return true }) // The bus reports its own outages.
		<-round.Done()
		cancel()
		var largest time.Duration
		for _, m := range p.members() {
			largest = max(largest, p.metrics.Clocks.Skew(m.presence.GetReplica()).GetAhead().AsDuration().Abs())
		}
		p.metrics.ClockSkew(largest)
	}
	return nil
}

func (p *Poller) answer(call *pb.RollCall) *pb.Presence {
	presence := &pb.Presence{
		Replica: p.metrics.Replica(), Instance: p.instance, Host: p.metrics.Host(), Stages: p.stages, Version: telemetry.Version(),
		Time: timestamppb.New(p.now()),
	}
	if call.GetFigures() {
		presence.Channels = p.metrics.Figures(time.Now())
	}
	return presence
}

func (p *Poller) call(ctx context.Context, call *pb.RollCall, take func(*pb.Presence) (more bool)) error {
	asked := p.now()
	return p.bus.CallRoll(ctx, call, func(presence *pb.Presence) bool {
		if !call.GetFigures() && presence.GetTime().IsValid() {
			p.metrics.Clocks.Note(presence.GetReplica(), asked, presence.GetTime().AsTime(), p.now())
			p.mutex.Lock()
			p.known[presence.GetInstance()] = member{presence: presence, heard: time.Now()}
			p.mutex.Unlock()
		}
		return take(presence)
	})
}

// members returns the processes that have answered lately.
func (p *Poller) members() map[string]member {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	maps.DeleteFunc(p.known, func(_ string, m member) bool { return time.Since(m.heard) > silentFor })
	return maps.Clone(p.known)
}

// gather returns every process's figures, and the last word of those that give none in time.
func (p *Poller) gather(ctx context.Context) (answered, silent map[string]*pb.Presence, err error) {
	answered, silent = map[string]*pb.Presence{}, map[string]*pb.Presence{}
	for instance, m := range p.members() {
		silent[instance] = m.presence
	}
	known := len(silent) > 0
	ctx, cancel := context.WithTimeout(ctx, callInterval)
	defer cancel()
	err = p.call(ctx, &pb.RollCall{Figures: true}, func(presence *pb.Presence) bool {
		answered[presence.GetInstance()] = presence
		delete(silent, presence.GetInstance())
		return len(silent) > 0 || !known
	})
	// Without NATS, this process still knows its own.
	if answered[p.instance] == nil {
		answered[p.instance] = p.answer(&pb.RollCall{Figures: true})
		delete(silent, p.instance)
	}
	return answered, silent, err
}
