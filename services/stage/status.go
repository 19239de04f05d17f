package stage

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/health"
	"signwire/services/telemetry"
)

const (
	// StatusInterval is how often a stage says how it is doing.
	StatusInterval = time.Second
	// The same fault is logged once in this time.
	repeatInterval = time.Minute
)

// Wiring is what every stage of a channel is connected to.
type Wiring struct {
	Bus     bus.Channel
	Metrics *telemetry.Metrics
	Health  *health.Board
	Log     *slog.Logger
	// Why the stage does not run as its settings ask, or nil. It then counts as degraded.
	Shortfall error
	// Only ingest has it, to keep the frames that a first viewer needs.
	Delay *Delay
}

// Dropped counts a message that the stage gave up.
func (w Wiring) Dropped(kind bus.Kind, reason string) {
	w.Metrics.Dropped(w.Bus.Name(), string(kind), reason)
}

// Reporter tells the log, /readyz, the metrics and the captioner how a stage is doing. It is safe for concurrent use.
type Reporter struct {
	// TestSignal says that the source is the test bulletin. Set it before Run.
	TestSignal bool

	wiring  Wiring
	stage   string
	changed chan struct{}

	mutex  sync.Mutex
	state  pb.State
	detail string
	// Why each ability that the stage has lost is gone.
	lost     map[pb.Ability]string
	shed     pb.Shed
	outputs  []*pb.OutputStatus
	progress progress
	// When each fault was last logged, and whether one has been since the stage last worked.
	logged     map[string]time.Time
	complained bool
}

// Reporter returns the reporter of a stage, which starts as working.
func (w Wiring) Reporter(stage string) *Reporter {
	return &Reporter{
		wiring: w, stage: stage, changed: make(chan struct{}, 1), state: pb.State_STATE_WORKING,
		lost: map[pb.Ability]string{}, logged: map[string]time.Time{},
	}
}

// Run publishes the status every second, and at once when the state changes.
func (r *Reporter) Run(ctx context.Context) {
	publisher, ticker := r.wiring.Bus.Publisher(bus.Status), time.NewTicker(StatusInterval)
	defer ticker.Stop()
	defer r.wiring.Metrics.Stopped(r.wiring.Bus.Name(), r.stage)
	if cause := r.wiring.Shortfall; cause != nil {
		r.wiring.Log.Warn(cause.Error(), "channel", r.wiring.Bus.Name(), "stage", r.stage)
	}
	for {
		status := r.Status()
		publisher.Publish(status)
		r.wiring.Health.Report(r.wiring.Bus.Name(), status)
		r.wiring.Metrics.Status(r.wiring.Bus.Name(), status)
		select {
		case <-ticker.C:
		case <-r.changed:
		case <-ctx.Done():
			return
		}
	}
}

// Status returns what Run would publish now.
func (r *Reporter) Status() *pb.Status {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.status()
}

// status counts a stage that works without one of its abilities as degraded. The caller holds the mutex.
func (r *Reporter) status() *pb.Status {
	status := &pb.Status{
		Header: &pb.Header{}, Stage: r.stage, Host: r.wiring.Metrics.Host(), Replica: r.wiring.Metrics.Replica(),
		State: r.state, Detail: r.detail, Lost: slices.Sorted(maps.Keys(r.lost)), Shed: r.shed, TestSignal: r.TestSignal,
		Outputs: r.outputs,
	}
	var causes []string
	if r.wiring.Shortfall != nil {
		causes = append(causes, r.wiring.Shortfall.Error())
	}
	for _, ability := range status.Lost {
		causes = append(causes, r.lost[ability])
	}
	for i, output := range r.outputs {
		if output.GetState() == "down" {
			causes = append(causes, fmt.Sprintf("output %d, %s: %s", i+1, output.GetAddress(), output.GetDetail()))
		}
	}
	if r.state == pb.State_STATE_WORKING && len(causes) > 0 {
		status.State, status.Detail = pb.State_STATE_DEGRADED, strings.Join(causes, "; ")
	}
	// A fault that the stage has named says more.
	named := r.state == pb.State_STATE_DOWN || r.state == pb.State_STATE_OVERLOADED
	if state, cause := r.progress.stalled(time.Now()); cause != "" && !named {
		status.State, status.Detail = state, strings.Join(append(causes, cause), "; ")
	}
	// A protobuf string must be UTF-8, and a file's name or a server's reply need not be.
	status.Detail = strings.ToValidUTF8(status.Detail, "?")
	return status
}

// Result marks the stage as down because of an error, or as working if there is none.
func (r *Reporter) Result(err error) {
	if err != nil {
		r.Set(pb.State_STATE_DOWN, err.Error())
	} else {
		r.Set(pb.State_STATE_WORKING, "")
	}
}

// Starting marks the stage as down, and logs nothing, since that is no fault. Call it before Run.
func (r *Reporter) Starting(detail string) { r.state, r.detail = pb.State_STATE_DOWN, detail }

// Set changes the stage's state. The detail gives the cause to operators.
func (r *Reporter) Set(state pb.State, detail string) {
	r.update(func() { r.state, r.detail = state, detail })
}

// Ability marks one of the stage's abilities as lost because of an error, or as back if there is none.
func (r *Reporter) Ability(ability pb.Ability, err error) {
	r.update(func() {
		delete(r.lost, ability)
		if err != nil {
			r.lost[ability] = err.Error()
		}
	})
}

// Outputs says how the destinations stand. While one is down, the stage is degraded.
func (r *Reporter) Outputs(outputs []*pb.OutputStatus) { r.update(func() { r.outputs = outputs }) }

// AskToShed asks the other stages on this host to give up some work: see [Shedding].
func (r *Reporter) AskToShed(shed pb.Shed) { r.update(func() { r.shed = shed }) }

func (r *Reporter) update(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	before := r.status()
	change()
	after := r.status()
	if after.State != before.State || after.Shed != before.Shed || !slices.Equal(after.Lost, before.Lost) {
		select {
		case r.changed <- struct{}{}:
		default:
		}
	}
	if after.State != before.State || after.Detail != before.Detail {
		r.log(after)
	}
}

func (r *Reporter) log(status *pb.Status) {
	log := r.wiring.Log.With("channel", r.wiring.Bus.Name(), "stage", r.stage)
	if status.State == pb.State_STATE_WORKING {
		if r.complained {
			log.Info("working")
		}
		r.complained = false
		return
	}
	for fault, at := range r.logged {
		if time.Since(at) > repeatInterval {
			delete(r.logged, fault)
		}
	}
	// Ports and rates differ from one time to the next.
	fault := strings.Join(strings.FieldsFunc(status.Detail, unicode.IsDigit), "")
	if _, repeated := r.logged[fault]; !repeated && fault != "" {
		r.logged[fault], r.complained = time.Now(), true
		log.Warn(status.Detail)
	}
}
