package stage

import (
	"fmt"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// Every stage but the captioner has a message to work on each second at least. The tracker holds poses back for
	// less than this.
	longestIdle = 5 * time.Second
	// No model takes this long over one message on a machine that can caption at all.
	longestWork = 10 * time.Second
)

// progress is whether a stage's main loop is turning, which the goroutine that reports its status cannot otherwise tell.
type progress struct {
	// What the stage works on, such as "poses". It is empty for a stage that can rightly be idle.
	input string
	// When it last began or finished a piece of work, and which of the two.
	at   time.Time
	busy bool
}

// stalled says why the stage is delivering nothing, and what its state then is. The cause is empty while it delivers.
func (p progress) stalled(now time.Time) (state pb.State, cause string) {
	switch since := now.Sub(p.at); {
	case p.input == "":
	case p.busy && since > longestWork:
		return pb.State_STATE_DOWN, fmt.Sprintf("it is stuck, and has taken no %s for over %s", p.input, longestWork)
	case !p.busy && since > longestIdle:
		return pb.State_STATE_DEGRADED, fmt.Sprintf("it delivers nothing, because it has had no %s for over %s", p.input, longestIdle)
	}
	return pb.State_STATE_WORKING, ""
}

// WorksOn makes the stage count as working only while [Reporter.Work] is called, for the input that is named.
func (r *Reporter) WorksOn(input string) *Reporter {
	r.progress = progress{input: input, at: time.Now()}
	return r
}

// Work notes that the stage has taken a piece of its input. It calls done once it has delivered what that led to.
func (r *Reporter) Work() (done func()) {
	note := func(busy bool) {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.progress.at, r.progress.busy = time.Now(), busy
	}
	note(true)
	return func() { note(false) }
}
