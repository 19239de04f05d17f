package stage

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
	"signwire/services/web"
)

// The stages' names, in commands, statuses, metrics and traces.
const (
	NameIngest     = "ingest"
	NameTracker    = "tracker"
	NameFsdetect   = "fsdetect"
	NameScene      = "scene"
	NameTranslator = "translator"
	NameCaptioner  = "captioner"
)

const (
	statusInterval = time.Second
	// The same fault is logged once in this time.
	repeatInterval = time.Minute
)

// Wiring is what every stage of a channel is connected to.
type Wiring struct {
	Bus     bus.Channel
	Metrics *telemetry.Metrics
	Health  *web.Health
	Log     *slog.Logger
	// Why the stage does not run as its settings ask, or nil. It then counts as degraded.
	Shortfall error
}

func (w Wiring) dropped(kind bus.Kind, reason string) {
	w.Metrics.Dropped(w.Bus.Name(), string(kind), reason)
}

// reporter tells the log, /readyz, the metrics and the captioner how a stage is doing. It is safe for concurrent use.
type reporter struct {
	wiring     Wiring
	stage      string
	testSignal bool
	changed    chan struct{}

	mutex  sync.Mutex
	state  pb.State
	detail string
	// Why each ability that the stage has lost is gone.
	lost     map[pb.Ability]string
	shed     pb.Shed
	progress progress
	// When each fault was last logged, and whether one has been since the stage last worked.
	logged     map[string]time.Time
	complained bool
}

func (w Wiring) reporter(stage string) *reporter {
	return &reporter{
		wiring: w, stage: stage, changed: make(chan struct{}, 1), state: pb.State_STATE_WORKING,
		lost: map[pb.Ability]string{}, logged: map[string]time.Time{},
	}
}

// run publishes the status every second, and at once when the state changes.
func (r *reporter) run(ctx context.Context) {
	publisher, ticker := r.wiring.Bus.Publisher(bus.Status), time.NewTicker(statusInterval)
	defer ticker.Stop()
	defer r.wiring.Metrics.Stopped(r.wiring.Bus.Name(), r.stage)
	if cause := r.wiring.Shortfall; cause != nil {
		r.wiring.Log.Warn(cause.Error(), "channel", r.wiring.Bus.Name(), "stage", r.stage)
	}
	for {
		r.mutex.Lock()
		status := r.status()
		r.mutex.Unlock()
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

// status counts a stage that works without one of its abilities as degraded. The caller holds the mutex.
func (r *reporter) status() *pb.Status {
	status := &pb.Status{
		Header: &pb.Header{}, Stage: r.stage, Host: r.wiring.Metrics.Host(), Replica: r.wiring.Metrics.Replica(),
		State: r.state, Detail: r.detail, Lost: slices.Sorted(maps.Keys(r.lost)), Shed: r.shed, TestSignal: r.testSignal,
	}
	var causes []string
	if r.wiring.Shortfall != nil {
		causes = append(causes, r.wiring.Shortfall.Error())
	}
	for _, ability := range status.Lost {
		causes = append(causes, r.lost[ability])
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

// result marks the stage as down because of an error, or as working if there is none.
func (r *reporter) result(err error) {
	if err != nil {
		r.set(pb.State_STATE_DOWN, err.Error())
	} else {
		r.set(pb.State_STATE_WORKING, "")
	}
}

func (r *reporter) set(state pb.State, detail string) {
	r.update(func() { r.state, r.detail = state, detail })
}

// ability marks one of the stage's abilities as lost because of an error, or as back if there is none.
func (r *reporter) ability(ability pb.Ability, err error) {
	r.update(func() {
		if delete(r.lost, ability); err != nil {
			r.lost[ability] = err.Error()
		}
	})
}

func (r *reporter) askToShed(shed pb.Shed) { r.update(func() { r.shed = shed }) }

func (r *reporter) update(change func()) {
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

func (r *reporter) log(status *pb.Status) {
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
