package captioner

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/captioner/desk"
	"signwire/services/health"
	"signwire/services/pipeline"
	"signwire/services/stage"
)

const (
	noticeInterval = 250 * time.Millisecond
	// A stage reports once a second. One not heard for this long is gone.
	longestSilence = 5 * time.Second
	// With no airing for this long, no replica holds the lease, or the one that does cannot use the record.
	longestGateSilence = 2 * time.Second
	// noFrame is the time of the first frame while none has come.
	noFrame = time.Duration(math.MaxInt64)
)

// notifier tells viewers how things stood when their picture was live, and operators how they stand now.
// It is safe for concurrent use, and never waits for the record.
type notifier struct {
	wiring stage.Wiring
	air    *channel.Channel

	mutex       sync.Mutex
	onAir, live *captioner.Monitor
	notice      captioner.Notice
	// The media times of the first and the last frame that this replica has had.
	first, last time.Duration
	// The lease of the last airing.
	lease      uint64
	testSignal bool
	settings   *pb.Settings
	statuses   map[string]bus.Delivery[*pb.Status]
	stamps     map[string]*pb.Stamp
}

// monitoredStages leaves ingest out, since the picture itself shows whether that works.
func monitoredStages() (stages []captioner.Stage) {
	for _, each := range pipeline.Stages() {
		monitored := captioner.Stage{Name: each.Name, Gives: each.Abilities, Optional: each.Optional}
		if each.Name == pipeline.Captioner {
			monitored.Silence = longestGateSilence
		}
		if each.Name != pipeline.Ingest {
			stages = append(stages, monitored)
		}
	}
	return stages
}

func newNotifier(w stage.Wiring, air *channel.Channel) *notifier {
	stages := monitoredStages()
	return &notifier{
		wiring: w, air: air, first: noFrame, onAir: captioner.NewMonitor(stages...), live: captioner.NewMonitor(stages...),
		statuses: map[string]bus.Delivery[*pb.Status]{}, stamps: map[string]*pb.Stamp{},
	}
}

func (n *notifier) run(ctx context.Context, statuses <-chan bus.Delivery[*pb.Status], line *delayLine) {
	quick, slow := time.NewTicker(noticeInterval), time.NewTicker(stage.StatusInterval)
	defer quick.Stop()
	defer slow.Stop()
	for {
		select {
		case delivery := <-statuses:
			n.statusNow(delivery)
			if delivery.Message.GetStage() != pipeline.Captioner {
				line.add(delayed{came: delivery.Received, status: delivery.Message}, time.Now())
			}
		case now := <-quick.C:
			n.air.Desk.Clock(line.clock(now))
			n.note(n.tellState)
		case <-slow.C:
			n.note(n.tellStages)
		case <-ctx.Done():
			return
		}
	}
}

// note changes what is known, and gives the notices that follow from it.
func (n *notifier) note(change func(now time.Time)) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	now := time.Now()
	change(now)
	live := n.live.Notice(now)
	notice := n.onAir.Notice(now).Behind(live)
	if notice != n.notice {
		n.notice = notice
		n.wiring.Metrics.Notice(n.wiring.Bus.Name(), string(notice))
	}
	n.air.OnAir.Air(statusItem(n.onAir, notice, n.testSignal, now), now)
	n.air.Preview.Air(statusItem(n.live, live, n.statuses[pipeline.Ingest].Message.GetTestSignal(), now), now)
}

func statusItem(monitor *captioner.Monitor, notice captioner.Notice, testSignal bool, now time.Time) captioner.Item {
	return captioner.Item{Status: &captioner.Status{Notice: notice, Degraded: health.AbilityNames(monitor.Lost(now)), TestSignal: testSignal}}
}

func (n *notifier) video() { n.note(n.onAir.Video) }

func (n *notifier) liveVideo(video *pb.Video) {
	n.passed(video.GetHeader().GetStamps())
	n.note(func(now time.Time) {
		n.live.Video(now)
		at := stage.MediaTime(video)
		// A frame before the last one means that the channel's clock has started again.
		if n.first == noFrame || at < n.last {
			n.first = at
		}
		n.last = at
	})
}

func (n *notifier) firstFrame() time.Duration {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.first
}

func (n *notifier) statusNow(delivery bus.Delivery[*pb.Status]) {
	status := delivery.Message
	n.wiring.Health.Report(n.wiring.Bus.Name(), status)
	n.note(func(now time.Time) {
		if status.GetStage() != pipeline.Captioner {
			n.live.Status(status, now)
		}
		if slices.Contains(reportedStages(), status.GetStage()) {
			n.statuses[status.GetStage()] = delivery
		}
	})
}

func (n *notifier) statusOnAir(status *pb.Status) {
	n.note(func(now time.Time) {
		n.onAir.Status(status, now)
		if status.GetStage() == pipeline.Ingest {
			n.testSignal = status.GetTestSignal()
		}
	})
}

// aired notes an airing. Airings stand for the captioner's status, with no delay: while they do not come, no cue
// airs, however long ago it was signed.
func (n *notifier) aired(airing *pb.Airing, inStep bool) {
	n.passed(airing.GetStamps())
	n.note(func(now time.Time) {
		n.greet(airing.GetHeader().GetLease())
		if inStep {
			working := &pb.Status{Stage: pipeline.Captioner, State: pb.State_STATE_WORKING}
			n.onAir.Status(working, now)
			n.live.Status(working, now)
		}
		for _, cue := range airing.GetOnAir().GetCues() {
			n.onAir.Cue(cue)
		}
		if airing.GetUncaptioned() {
			n.onAir.Skipped(now)
		}
		if settings := airing.GetSettings(); settings != nil {
			n.settings = settings
			n.onAir.Hold(settings.GetHeld())
			n.tellState(now)
		}
	})
}

// greet tells a new holder of the lease how far back this replica's delayed picture goes, since its own may not.
func (n *notifier) greet(lease uint64) {
	if lease != n.lease && n.first != noFrame && n.air.Delay() > 0 {
		n.wiring.Bus.Publisher(bus.Recap).Publish(&pb.RecapRequest{Header: &pb.Header{}, FirstFrame: durationpb.New(n.first)})
	}
	n.lease = lease
}

// lastSettings returns what the holder of the lease last said they were, or nil.
func (n *notifier) lastSettings() *pb.Settings {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.settings
}

// passed keeps the stamps of the stages that a message has been through.
func (n *notifier) passed(stamps []*pb.Stamp) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, stamp := range stamps {
		if slices.Contains(reportedStages(), stamp.GetStage()) {
			n.stamps[stamp.GetStage()] = stamp
		}
	}
}

// reportedStages are those that the console lists. The composer has a line of its own, after the translator.
func reportedStages() []string {
	names := pipeline.Names()
	return slices.Insert(names, slices.Index(names, pipeline.Translator)+1, pipeline.Composer)
}

func (n *notifier) tellState(now time.Time) {
	// Until the settings have come, nobody knows whether the captions are held.
	if n.settings != nil {
		live := n.live.Notice(now)
		n.air.Desk.State(n.air.Policy(), n.settings, n.onAir.Notice(now).Behind(live), live)
	}
}

func (n *notifier) tellStages(now time.Time) {
	var reports []desk.StageReport
	for _, name := range reportedStages() {
		last, heard := n.statuses[name]
		if name == pipeline.Composer {
			last, heard = n.statuses[pipeline.Translator], n.stamps[name] != nil
		}
		report := desk.StageReport{Name: name, Stamp: n.stamps[name]}
		if now.Sub(last.Received) <= longestSilence {
			report.Status = last.Message
		}
		if heard || !pipeline.Find(name).Optional && name != pipeline.Composer {
			reports = append(reports, report)
		}
	}
	n.air.Desk.Stages(reports)
}
