package captioner

import (
	"cmp"
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

// Notice is what viewers are told about a channel. It is a status, and never a cue.
type Notice string

// The notices, from the most serious.
const (
	FeedDown     Notice = "feed-down"
	Filling      Notice = "filling"
	Held         Notice = "held"
	Overloaded   Notice = "overloaded"
	CaptionsDown Notice = "captions-down"
	NotCaptioned Notice = "not-captioned"
	Live         Notice = "live"
)

const (
	longestFreeze = 3 * time.Second
	// Stages report once a second.
	longestSilence = 5 * time.Second
)

// Behind returns the notice for a delayed picture, given the live one's. A feed that has yet to come through the delay
// is not down.
func (n Notice) Behind(live Notice) Notice {
	if n == FeedDown && live != FeedDown {
		return Filling
	}
	return n
}

// Monitor works out one channel's notice.
type Monitor struct {
	stages  map[string]report
	videoAt time.Time

	// In media time.
	lastPose, lastActive, unread, captionedUntil time.Duration

	skippedAt time.Time
	held      bool
}

type report struct {
	Stage
	status *pb.Status
	at     time.Time
}

func (r report) down(now time.Time) bool {
	return now.Sub(r.at) > cmp.Or(r.Silence, longestSilence) || r.status.GetState() == pb.State_STATE_DOWN
}

// Stage is one that captions depend on.
type Stage struct {
	Name string
	// What goes when it is down. With none, all captions do.
	Gives []pb.Ability
	// It is not missed until it has been heard from.
	Optional bool
	// How long it can go unheard, if it reports more often than the others.
	Silence time.Duration
}

// NewMonitor watches some stages.
func NewMonitor(stages ...Stage) *Monitor {
	m := &Monitor{stages: map[string]report{}}
	for _, stage := range stages {
		m.stages[stage.Name] = report{Stage: stage}
	}
	return m
}

// Video notes that a frame went to air.
func (m *Monitor) Video(now time.Time) { m.videoAt = now }

// Status notes a stage's report.
func (m *Monitor) Status(status *pb.Status, now time.Time) {
	if last, watched := m.stages[status.GetStage()]; watched {
		m.stages[status.GetStage()] = report{Stage: last.Stage, status: status, at: now}
	}
}

// Pose notes whether someone is signing.
func (m *Monitor) Pose(pose *pb.Pose) {
	at := timeOf(pose)
	if at < m.lastPose {
		m.captionedUntil = 0
	}
	if at-m.lastActive > longestRest || at < m.lastPose || at < m.captionedUntil {
		m.unread, m.lastPose = 0, at
	}
	if isSigning(pose) {
		m.unread += at - m.lastPose
		m.lastActive = at
	}
	m.lastPose = at
}

// Cue notes that a cue went to air. With a delay, it covers signing that is still to be seen.
func (m *Monitor) Cue(cue *pb.Cue) {
	if cue.GetText() != "" {
		m.unread, m.captionedUntil = 0, cue.GetEnd().AsDuration()-recordLinger
	}
}

// Hold notes whether the operator is holding the captions.
func (m *Monitor) Hold(held bool) { m.held = held }

// Skipped notes that a cue was left out.
func (m *Monitor) Skipped(now time.Time) { m.skippedAt = now }

// Notice returns the most serious notice that holds.
func (m *Monitor) Notice(now time.Time) Notice {
	if now.Sub(m.videoAt) > longestFreeze {
		return FeedDown
	}
	if m.held {
		return Held
	}
	notice := Live
	if m.unread >= longestUnread || now.Sub(m.skippedAt) < longestUnread {
		notice = NotCaptioned
	}
	if lost := m.Lost(now); slices.Contains(lost, pb.Ability_ABILITY_FINGERSPELLING) && slices.Contains(lost, pb.Ability_ABILITY_SIGNS) {
		notice = CaptionsDown
	}
	for _, stage := range m.stages {
		switch {
		case len(stage.Gives) > 0:
		case stage.down(now):
			notice = CaptionsDown
		case stage.status.GetState() == pb.State_STATE_OVERLOADED:
			return Overloaded
		}
	}
	return notice
}

// Lost lists, in order, what the captions have to do without.
func (m *Monitor) Lost(now time.Time) (lost []pb.Ability) {
	for _, stage := range m.stages {
		switch {
		case stage.Optional && stage.status == nil:
		case stage.down(now):
			lost = append(lost, stage.Gives...)
		default:
			lost = append(lost, stage.status.GetLost()...)
		}
	}
	slices.Sort(lost)
	return slices.Compact(lost)
}
