package telemetry

import (
	"maps"
	"os"
	"sync"
	"time"

	pb "signwire/proto/signwire/v1"
)

// What is timed besides the stages, in [pb.Figures].
const (
	// TimingVideo runs from a frame's arrival to a viewer's socket.
	TimingVideo = "video"
	// TimingCue runs from a frame's arrival to the sending of the cue that it led to.
	TimingCue = "cue"
	// TimingScreen runs on from there to a viewer's screen.
	TimingScreen = "screen"
)

// The endings of the names of a stage's two timings.
const (
	TimingWait = " wait"
	TimingWork = " work"
)

const (
	rateSeconds = 5
	// Drops and timings are kept for a minute.
	minuteSlot  = 5 * time.Second
	minuteSlots = 12
)

// Vitals say which process this is and what it has lately seen, with no Prometheus to ask. It is safe for concurrent use.
type Vitals struct {
	// The other replicas' clocks. Only a captioner measures them.
	Clocks Clocks

	host, replica string
	pauses        pauses

	mutex                    sync.Mutex
	messages, drops, timings window
	viewers                  map[string]int64
}

// NewVitals names the process after its host.
func NewVitals() *Vitals {
	host, _ := os.Hostname() // Traces do without it.
	return &Vitals{
		host: host, replica: host, viewers: map[string]int64{},
		messages: newWindow(time.Second, rateSeconds), drops: newWindow(minuteSlot, minuteSlots), timings: newWindow(minuteSlot, minuteSlots),
	}
}

// SetReplica names the process. Call it before anything else.
func (v *Vitals) SetReplica(name string) { v.replica = name }

// Replica is the name of this process.
func (v *Vitals) Replica() string { return v.replica }

// Host is the name of this machine.
func (v *Vitals) Host() string { return v.host }

// Timed adds a duration to a channel's figures.
func (v *Vitals) Timed(channel, name string, took time.Duration) {
	v.count(&v.timings, tally{channel: channel, name: name, bucket: bucketOf(took)})
}

func (v *Vitals) countMessage(channel, kind string) {
	v.count(&v.messages, tally{channel: channel, name: kind})
}

func (v *Vitals) countDrop(channel, kind, reason string) {
	v.count(&v.drops, tally{channel: channel, name: kind + " " + reason})
}

func (v *Vitals) count(in *window, what tally) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	in.add(what, time.Now())
}

func (v *Vitals) countViewers(channel string, change int) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.viewers[channel] += int64(change); v.viewers[channel] <= 0 {
		delete(v.viewers, channel)
	}
}

// Figures returns what the process has lately seen of each channel.
func (v *Vitals) Figures() map[string]*pb.Figures {
	channels := map[string]*pb.Figures{}
	of := func(channel string) *pb.Figures {
		if channels[channel] == nil {
			channels[channel] = &pb.Figures{Rates: map[string]float64{}, Drops: map[string]uint64{}, Timings: map[string]*pb.Spread{}}
		}
		return channels[channel]
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	now := time.Now()
	for what, count := range v.messages.sum(now, false) {
		of(what.channel).Rates[what.name] = float64(count) / rateSeconds
	}
	for what, count := range v.drops.sum(now, true) {
		of(what.channel).Drops[what.name] = count
	}
	for what, count := range v.timings.sum(now, true) {
		timings := of(what.channel).Timings
		if timings[what.name] == nil {
			timings[what.name] = &pb.Spread{Counts: map[uint32]uint64{}}
		}
		timings[what.name].Counts[what.bucket] = count
	}
	for channel, count := range v.viewers {
		of(channel).Viewers = count
	}
	return channels
}

// forget keeps a channel that is removed and added again from starting with its old figures.
func (v *Vitals) forget(channel string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, w := range []*window{&v.messages, &v.drops, &v.timings} {
		for _, slot := range w.slots {
			maps.DeleteFunc(slot.counts, func(what tally, _ uint64) bool { return what.channel == channel })
		}
	}
}
