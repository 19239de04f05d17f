package stage

import (
	"context"
	"sync"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/internal/web"
)

const (
	noticeInterval = 250 * time.Millisecond
	// A stage reports once a second. One not heard for this long is gone.
	longestSilence = 5 * time.Second
)

// noticing tells viewers how things stood when their picture was live, and operators how they stand now.
// It is safe for concurrent use, and never waits for the record.
type noticing struct {
	wiring Wiring
	air    *web.Channel

	mutex       sync.Mutex
	onAir, live *captioner.Monitor
	testSignal  bool
	settings    *pb.Settings
	statuses    map[string]bus.Delivery[*pb.Status]
	stamps      map[string]*pb.Stamp
}

func newNoticing(w Wiring, air *web.Channel) *noticing {
	stages := []captioner.Stage{
		{Name: NameTracker}, {Name: NameTranslator}, {Name: NameCaptioner},
		{Name: NameFsdetect, Gives: []pb.Ability{pb.Ability_ABILITY_FINGERSPELLING}},
		{Name: NameScene, Gives: []pb.Ability{pb.Ability_ABILITY_TEXT, pb.Ability_ABILITY_DESCRIPTIONS}, Optional: true},
	}
	return &noticing{
		wiring: w, air: air, onAir: captioner.NewMonitor(stages...), live: captioner.NewMonitor(stages...),
		statuses: map[string]bus.Delivery[*pb.Status]{}, stamps: map[string]*pb.Stamp{},
	}
}

func (n *noticing) run(ctx context.Context, statuses <-chan bus.Delivery[*pb.Status], line *delayLine) {
	quick, slow := time.NewTicker(noticeInterval), time.NewTicker(statusInterval)
	defer quick.Stop()
	defer slow.Stop()
	for {
		select {
		case delivery := <-statuses:
			n.statusNow(delivery)
			if delivery.Message.GetStage() == NameCaptioner {
				// Without the record no cue airs, however long ago it was signed.
				n.statusOnAir(delivery.Message)
			} else {
				line.add(delayed{came: delivery.Received, status: delivery.Message}, time.Now())
			}
		case now := <-quick.C:
			clock, _ := line.clock(now)
			n.air.Desk.Clock(clock)
			n.note(n.tellState)
		case <-slow.C:
			n.note(n.tellStages)
		case <-ctx.Done():
			return
		}
	}
}

// note changes what is known, and gives the notices that follow from it.
func (n *noticing) note(change func(now time.Time)) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	now := time.Now()
	change(now)
	n.air.Notice(n.onAir.Notice(now), n.onAir.Lost(now), n.testSignal)
	n.air.Preview.Notice(n.live.Notice(now), n.live.Lost(now), n.statuses[NameIngest].Message.GetTestSignal())
}

func (n *noticing) video() { n.note(n.onAir.Video) }

func (n *noticing) liveVideo(video *pb.Video) {
	n.passed(video.GetHeader())
	n.note(n.live.Video)
}

func (n *noticing) statusNow(delivery bus.Delivery[*pb.Status]) {
	status := delivery.Message
	n.wiring.Health.Report(n.wiring.Bus.Name(), status)
	n.note(func(now time.Time) {
		n.live.Status(status, now)
		n.statuses[status.GetStage()] = delivery
	})
}

func (n *noticing) statusOnAir(status *pb.Status) {
	n.note(func(now time.Time) {
		n.onAir.Status(status, now)
		if status.GetStage() == NameIngest {
			n.testSignal = status.GetTestSignal()
		}
	})
}

func (n *noticing) settle(settings *pb.Settings) {
	n.note(func(now time.Time) {
		n.settings = settings
		n.onAir.Hold(settings.GetHeld())
		n.tellState(now)
	})
}

// passed keeps the stamps of the stages that a message has been through.
func (n *noticing) passed(header *pb.Header) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, stamp := range header.GetStamps() {
		n.stamps[stamp.GetStage()] = stamp
	}
}

func (n *noticing) tellState(now time.Time) {
	// Until the settings are read, nobody knows whether the captions are held.
	if n.settings != nil {
		n.air.Desk.State(n.air.Policy(), n.settings, n.onAir.Notice(now))
	}
}

func (n *noticing) tellStages(now time.Time) {
	var reports []web.StageReport
	for _, name := range []string{NameIngest, NameTracker, NameFsdetect, NameScene, NameTranslator, nameComposer, NameCaptioner} {
		last, heard := n.statuses[name]
		if name == nameComposer {
			last, heard = n.statuses[NameTranslator], n.stamps[name] != nil
		}
		report := web.StageReport{Name: name, Stamp: n.stamps[name]}
		if now.Sub(last.Received) <= longestSilence {
			report.Status = last.Message
		}
		if heard || name != NameScene && name != nameComposer {
			reports = append(reports, report)
		}
	}
	n.air.Desk.Stages(reports)
}
