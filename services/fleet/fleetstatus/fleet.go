package fleetstatus

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/health"
	"signwire/services/pipeline"
	"signwire/services/telemetry"
)

// Fleet is how every channel and process stands.
type Fleet struct {
	Time time.Time `json:"time"`
	// The captioner that asked the others. Clocks are measured against its own.
	Replica string `json:"replica"`
	// Why the other processes could not be asked.
	Fault    string    `json:"fault,omitempty"`
	Channels []Channel `json:"channels"`
	Replicas []Replica `json:"replicas"`
}

// Channel has the rates of the last 4 to 6 seconds, and the drops and latencies of the last minute.
type Channel struct {
	Name    string `json:"name"`
	Viewers int64  `json:"viewers"`
	// Frames a second: from the source, and tracked.
	Frames float64 `json:"frames_per_second"`
	Poses  float64 `json:"poses_per_second"`
	// By the Timing names of package telemetry: video, cue and screen.
	Latency map[string]telemetry.Percentiles `json:"latency"`
	Stages  []Stage                          `json:"stages"`
	Drops   []Drop                           `json:"drops"`
}

// Stage is one service of a channel.
type Stage struct {
	Name string `json:"name"`
	// The replica that runs it.
	Owner  string `json:"owner"`
	State  string `json:"state"`
	Detail string `json:"detail,omitempty"`
	// Of the captioner: its destinations, in the order of the channel's outputs.
	Outputs []health.Output `json:"outputs,omitempty"`
	// Of its main kind of message.
	Rate float64 `json:"messages_per_second"`
	// Its parts that are timed, in order.
	Parts []Part `json:"parts"`
}

// Part is how long messages wait for one part of a service, and how long it works on them.
type Part struct {
	Name string                `json:"name"`
	Wait telemetry.Percentiles `json:"wait"`
	Work telemetry.Percentiles `json:"work"`
}

// Drop counts the losses of one kind on one replica.
type Drop struct {
	Replica string `json:"replica"`
	Kind    string `json:"kind"`
	Reason  string `json:"reason"`
	Count   uint64 `json:"count"`
}

// Replica is one process.
type Replica struct {
	Name    string   `json:"name"`
	Host    string   `json:"host"`
	Version string   `json:"version"`
	Stages  []string `json:"stages"`
	// It answered lately, and not this time.
	Silent bool `json:"silent"`
	telemetry.Clock
}

// Poll asks every process for its figures, which takes up to two seconds if one is silent. heard holds the owner,
// state and detail of each channel's stages, by their names.
func (c *Poller) Poll(ctx context.Context, heard map[string]map[string]Stage) Fleet {
	answered, silent, err := c.gather(ctx)
	fleet := Fleet{Time: c.now().UTC().Truncate(time.Millisecond), Replica: c.metrics.Replica(), Channels: []Channel{}}
	if err := cmp.Or(c.bus.Err(), err); err != nil {
		fleet.Fault = err.Error()
	}
	presences := slices.Collect(maps.Values(answered))
	for _, name := range slices.Sorted(maps.Keys(heard)) {
		fleet.Channels = append(fleet.Channels, channelOf(name, heard[name], presences))
	}
	for _, p := range slices.AppendSeq(presences, maps.Values(silent)) {
		fleet.Replicas = append(fleet.Replicas, Replica{
			Name: p.GetReplica(), Host: p.GetHost(), Version: p.GetVersion(), Stages: p.GetStages(),
			Silent: silent[p.GetInstance()] != nil, Clock: telemetry.ClockOf(c.metrics.Clocks.Skew(p.GetReplica())),
		})
	}
	slices.SortFunc(fleet.Replicas, func(a, b Replica) int { return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Compare(a.Stages, b.Stages)) })
	return fleet
}

func channelOf(name string, heard map[string]Stage, presences []*pb.Presence) Channel {
	channel := Channel{Name: name, Latency: map[string]telemetry.Percentiles{}, Stages: []Stage{}, Drops: []Drop{}}
	rates, spreads := map[string]float64{}, map[string][]*pb.Spread{}
	for _, presence := range presences {
		figures := presence.GetChannels()[name]
		channel.Viewers += figures.GetViewers()
		for kind, rate := range figures.GetRates() {
			// JSON cannot hold what a damaged message might.
			if rate >= 0 && rate < 1e9 {
				rates[kind] += rate
			}
		}
		for timing, spread := range figures.GetTimings() {
			spreads[timing] = append(spreads[timing], spread)
		}
		for what, count := range figures.GetDrops() {
			kind, reason, _ := strings.Cut(what, " ")
			channel.Drops = append(channel.Drops, Drop{Replica: presence.GetReplica(), Kind: kind, Reason: reason, Count: count})
		}
	}
	slices.SortFunc(channel.Drops, func(a, b Drop) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Replica+a.Kind+a.Reason, b.Replica+b.Kind+b.Reason))
	})
	channel.Frames, channel.Poses = rates[string(bus.Video)], rates[string(bus.Pose)]
	for _, timing := range []string{telemetry.TimingVideo, telemetry.TimingCue, telemetry.TimingScreen} {
		channel.Latency[timing] = telemetry.PercentilesOf(spreads[timing])
	}
	for _, service := range pipeline.Stages() {
		stage, found := heard[service.Name]
		if !found && service.Optional {
			continue
		}
		if !found {
			stage = Stage{State: "down", Detail: "not heard from"}
		}
		stage.Name, stage.Rate, stage.Parts = service.Name, rates[string(service.Gives)], []Part{}
		for _, part := range service.Parts {
			// The desk's waiting is on purpose, and would look like a backlog.
			if work := spreads[part+telemetry.TimingWork]; work != nil && part != pipeline.Desk {
				wait := spreads[part+telemetry.TimingWait]
				stage.Parts = append(stage.Parts, Part{Name: part, Wait: telemetry.PercentilesOf(wait), Work: telemetry.PercentilesOf(work)})
			}
		}
		channel.Stages = append(channel.Stages, stage)
	}
	return channel
}
