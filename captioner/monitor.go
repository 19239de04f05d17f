package captioner

import (
	"time"

	pb "signwire/proto/signwire/v1"
)

// Notice is what viewers are told about a channel. It is a status, and never a cue.
type Notice string

// The notices, from the most serious.
const (
	FeedDown     Notice = "feed-down"
	Overloaded   Notice = "overloaded"
	CaptionsDown Notice = "captions-down"
	NotCaptioned Notice = "not-captioned"
	Live         Notice = "live"
)

const (
	longestFreeze = 3 * time.Second
	// Stages report once a second.
	longestSilence = 5 * time.Second
	// Signing that gives no caption for this long is pointed out, so that it is not taken for silence.
	longestUnread = 3 * time.Second
	// A rest this long ends a stretch of signing.
	longestRest = 1500 * time.Millisecond
)

// Monitor works out one channel's notice.
type Monitor struct {
	stages  map[string]report
	videoAt time.Time

	// In media time.
	lastPose, lastActive, unread time.Duration
	skippedAt                    time.Time
}

type report struct {
	state pb.State
	at    time.Time
}

// NewMonitor watches the named stages, without any one of which there are no captions.
func NewMonitor(stages ...string) *Monitor {
	m := &Monitor{stages: map[string]report{}}
	for _, stage := range stages {
		m.stages[stage] = report{}
	}
	return m
}

// Video notes that a frame went to air.
func (m *Monitor) Video(now time.Time) { m.videoAt = now }

// Status notes a stage's report.
func (m *Monitor) Status(status *pb.Status, now time.Time) {
	if _, watched := m.stages[status.GetStage()]; watched {
		m.stages[status.GetStage()] = report{state: status.GetState(), at: now}
	}
}

// Pose notes whether someone is signing.
func (m *Monitor) Pose(pose *pb.Pose) {
	at := pose.GetHeader().GetMediaTime().AsDuration()
	if at-m.lastActive > longestRest || at < m.lastPose {
		m.unread, m.lastPose = 0, at
	}
	if pose.GetSigner() != nil && pose.GetActive() {
		m.unread += at - m.lastPose
		m.lastActive = at
	}
	m.lastPose = at
}

// Cue notes that a cue went to air.
func (m *Monitor) Cue(cue *pb.Cue) {
	if cue.GetText() != "" {
		m.unread = 0
	}
}

// Skipped notes that a cue was left out.
func (m *Monitor) Skipped(now time.Time) { m.skippedAt = now }

// Notice returns the most serious notice that holds.
func (m *Monitor) Notice(now time.Time) Notice {
	if now.Sub(m.videoAt) > longestFreeze {
		return FeedDown
	}
	notice := Live
	if m.unread >= longestUnread || now.Sub(m.skippedAt) < longestUnread {
		notice = NotCaptioned
	}
	for _, stage := range m.stages {
		switch {
		case now.Sub(stage.at) > longestSilence, stage.state == pb.State_STATE_DOWN:
			notice = CaptionsDown
		case stage.state == pb.State_STATE_OVERLOADED:
			return Overloaded
		}
	}
	return notice
}
