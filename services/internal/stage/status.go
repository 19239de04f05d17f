package stage

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"
	"unicode"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/telemetry"
	"signwire/services/internal/web"
)

// The stages' names, in commands, statuses, metrics and traces.
const (
	NameIngest     = "ingest"
	NameTracker    = "tracker"
	NameFsdetect   = "fsdetect"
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
	// When each fault was last logged, and whether one has been since the stage last worked.
	logged     map[string]time.Time
	complained bool
}

func (w Wiring) reporter(stage string) *reporter {
	return &reporter{wiring: w, stage: stage, changed: make(chan struct{}, 1), state: pb.State_STATE_WORKING, logged: map[string]time.Time{}}
}

// run publishes the status every second, and at once when the state changes.
func (r *reporter) run(ctx context.Context) {
	publisher, ticker := r.wiring.Bus.Publisher(bus.Status), time.NewTicker(statusInterval)
	defer ticker.Stop()
	for {
		r.mutex.Lock()
		status := &pb.Status{Header: &pb.Header{}, Stage: r.stage, State: r.state, Detail: r.detail, TestSignal: r.testSignal}
		r.mutex.Unlock()
		publisher.Publish(status)
		r.wiring.Health.Report(r.wiring.Bus.Name(), status)
		r.wiring.Metrics.Up(r.wiring.Bus.Name(), r.stage, status.State == pb.State_STATE_WORKING || status.State == pb.State_STATE_DEGRADED)
		select {
		case <-ticker.C:
		case <-r.changed:
		case <-ctx.Done():
			return
		}
	}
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
	// A protobuf string must be UTF-8, and a file's name or a server's reply need not be.
	detail = strings.ToValidUTF8(detail, "?")
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if state == r.state && detail == r.detail {
		return
	}
	if state != r.state {
		select {
		case r.changed <- struct{}{}:
		default:
		}
	}
	r.state, r.detail = state, detail
	r.log()
}

func (r *reporter) log() {
	log := r.wiring.Log.With("channel", r.wiring.Bus.Name(), "stage", r.stage)
	if r.state == pb.State_STATE_WORKING {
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
	fault := strings.Join(strings.FieldsFunc(r.detail, unicode.IsDigit), "")
	if _, repeated := r.logged[fault]; !repeated && fault != "" {
		r.logged[fault], r.complained = time.Now(), true
		log.Warn(r.detail)
	}
}
