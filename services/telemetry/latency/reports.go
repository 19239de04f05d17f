package latency

import (
	"encoding/json"
	"math/rand/v2"
	"time"

	"golang.org/x/time/rate"
)

// Viewers are strangers. These bound what one can cost, and how far it can move a figure.
const (
	largestReport    = 256
	reportsPerSecond = 5
	reportBurst      = 20
	latestReport     = 30 * time.Second
	// Browsers coarsen their clocks, some to a tenth of a second.
	timerSlack = 100 * time.Millisecond
	// A cue's median is that of this many reports, drawn evenly from all.
	samplesKept = 31
)

// Why a report is refused.
const (
	tooFast     = "too_fast"
	malformed   = "malformed"
	implausible = "implausible"
)

// sample is the way from a cue's sending to one screen.
type sample struct{ network, early, player time.Duration }

func (s sample) latency() time.Duration { return s.network + s.player }

// viewer is one player's part in the reports.
type viewer struct {
	recorder  *Recorder
	allowance *rate.Limiter
	// The number of the last cue that was sent before it came.
	joined uint64
	// The cue last reported in each place, of which each remembered cue has its own. Guarded by the recorder's mutex.
	reported [cuesKept]uint64
}

// Viewer returns the function that takes the messages of a player that has just come.
func (r *Recorder) Viewer() func(message []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	v := &viewer{recorder: r, allowance: rate.NewLimiter(reportsPerSecond, reportBurst), joined: r.count}
	return func(message []byte) {
		if refusal := v.take(message, time.Now()); refusal != "" {
			r.metrics.Dropped(r.bus.Name(), "report", refusal)
		}
	}
}

// take needs no clock of the viewer's. The player says how long it had the cue before showing it, and the rest of
// the time from the sending to the report was spent on the network, half of it each way.
func (v *viewer) take(message []byte, now time.Time) (refusal string) {
	if !v.allowance.AllowN(now, 1) {
		return tooFast
	}
	traceID, after, ok := parseReport(message)
	if !ok {
		return malformed
	}
	r := v.recorder
	r.mutex.Lock()
	defer r.mutex.Unlock()
	s := r.find(traceID)
	if s == nil || s.number <= v.joined {
		return "" // It was on screen when the viewer came, or this replica caught up on it.
	}
	elapsed, place := now.Sub(s.sent), &v.reported[s.number%cuesKept]
	if *place == s.number || elapsed > latestReport || after > elapsed+timerSlack {
		return implausible
	}
	*place = s.number

	after = min(after, elapsed)
	seen := sample{network: (elapsed - after) / 2, early: min(after, s.early), player: max(after-s.early, 0)}
	s.viewers++
	s.unshared = true
	if len(s.samples) < samplesKept {
		s.samples = append(s.samples, seen)
	} else if i := rand.Uint32N(s.viewers); i < samplesKept {
		s.samples[i] = seen
	}
	if !s.typed() {
		r.metrics.CueShown(r.bus.Name(), s.cue.GetFinal(), s.latency+seen.latency(), traceID)
	}
	return ""
}

func parseReport(message []byte) (traceID string, after time.Duration, ok bool) {
	var report struct {
		Type    string   `json:"type"`
		TraceID string   `json:"trace_id"`
		After   *float64 `json:"after_ms"`
	}
	if len(message) > largestReport || json.Unmarshal(message, &report) != nil || report.Type != "shown" || len(report.TraceID) != 32 ||
		report.After == nil || *report.After < 0 || *report.After > float64(latestReport.Milliseconds()) {
		return "", 0, false
	}
	return report.TraceID, time.Duration(*report.After * float64(time.Millisecond)), true
}
