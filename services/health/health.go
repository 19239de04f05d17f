// Package health keeps the last status of every stage that a process has heard from, for /readyz and the pages.
package health

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	pb "signwire/proto/signwire/v1"
)

// A stage reports once a second. One not heard for this long is gone.
const longestSilence = 5 * time.Second

// Board says whether the process can do its work, and how each stage of its channels is doing. It is safe for concurrent use.
type Board struct {
	// Ready says why the process cannot do its work, or returns nil.
	Ready func() error

	mutex   sync.Mutex
	reports map[[2]string]Stage
}

// Stage is how one stage of a channel is doing.
type Stage struct {
	State   string   `json:"state"`
	Detail  string   `json:"detail,omitempty"`
	Lost    []string `json:"lost,omitempty"`
	Outputs []Output `json:"outputs,omitempty"`
	heard   time.Time
	// The replica that runs the stage, if one does.
	Owner string `json:"-"`
}

// Output is how one of the captioner's destinations is doing.
type Output struct {
	Address string `json:"address"`
	State   string `json:"state"`
	Detail  string `json:"detail,omitempty"`
}

// New takes a function that says why the process cannot do its work, or returns nil.
func New(ready func() error) *Board {
	return &Board{Ready: ready, reports: map[[2]string]Stage{}}
}

// Report notes the status of a stage, in this process or another.
func (b *Board) Report(channel string, status *pb.Status) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	state := strings.ToLower(strings.TrimPrefix(status.GetState().String(), "STATE_"))
	next := Stage{State: state, Detail: status.GetDetail(), Lost: AbilityNames(status.GetLost()), heard: time.Now()}
	for _, output := range status.GetOutputs() {
		next.Outputs = append(next.Outputs, Output{Address: output.GetAddress(), State: output.GetState(), Detail: output.GetDetail()})
	}
	// Any replica may say that a stage is down for want of an owner.
	if status.GetHeader().GetLease() != 0 || status.GetState() != pb.State_STATE_DOWN {
		next.Owner = status.GetReplica()
	}
	b.reports[[2]string{channel, status.GetStage()}] = next
}

// Forget drops what is known of a channel's stages: of those named, or else of all.
func (b *Board) Forget(channel string, stages ...string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	maps.DeleteFunc(b.reports, func(key [2]string, _ Stage) bool {
		return key[0] == channel && (len(stages) == 0 || slices.Contains(stages, key[1]))
	})
}

// Channels returns the stages by the names of their channel and their own.
func (b *Board) Channels() map[string]map[string]Stage {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	channels := map[string]map[string]Stage{}
	for key, last := range b.reports {
		channel, stage := key[0], key[1]
		if channels[channel] == nil {
			channels[channel] = map[string]Stage{}
		}
		if time.Since(last.heard) > longestSilence {
			last = Stage{State: "down", Detail: "not heard from since " + last.heard.UTC().Format(time.RFC3339), Owner: last.Owner}
		}
		channels[channel][stage] = last
	}
	return channels
}

// AbilityNames returns the names that users see.
func AbilityNames(abilities []pb.Ability) (names []string) {
	for _, ability := range abilities {
		names = append(names, strings.ToLower(strings.TrimPrefix(ability.String(), "ABILITY_")))
	}
	return names
}
