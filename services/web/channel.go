package web

import (
	"context"
	"sync/atomic"
	"time"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/captioner/whep"
	"signwire/internal/bus"
	"signwire/services/telemetry"
	"signwire/services/telemetry/latency"
)

// Channel is all that is served of one channel. It is safe for concurrent use.
type Channel struct {
	// What viewers get. Of what is read, give it only what has come out of the gate.
	*Outlet
	// The operator's picture, with no delay, and the captions before the gate.
	Preview *Outlet
	Desk    *Desk
	Latency *latency.Recorder

	bus      bus.Channel
	console  *whep.Stream
	policy   atomic.Pointer[captioner.Policy]
	segments segmentCache
}

// NewChannel starts with its feed down, and with no delay or approval.
func NewChannel(record bus.Channel, media *whep.Server, metrics *telemetry.Metrics) *Channel {
	origin := subtitle.Origin{Channel: record.Name()}
	c := &Channel{bus: record, Outlet: newOutlet(origin, metrics), Preview: newOutlet(origin, metrics), Desk: newDesk(origin)}
	c.Latency = latency.New(record, metrics)
	c.Govern(captioner.Policy{})
	c.stream = media.NewStream(audience{watchers{c.Outlet}, c})
	c.console = media.NewOperatorStream(watchers{c.Preview})
	c.Preview.stream = c.console
	metrics.Viewers(record.Name(), 0)
	return c
}

// Govern sets the channel's policy. It takes effect on air, and viewers stay connected.
func (c *Channel) Govern(policy captioner.Policy) { c.policy.Store(&policy) }

// Policy returns the policy in force.
func (c *Channel) Policy() captioner.Policy { return *c.policy.Load() }

// Delay is how long the viewers' picture is held back.
func (c *Channel) Delay() time.Duration { return c.Policy().Delay }

// Close ends the WHEP sessions of viewers and operators, and waits for them.
func (c *Channel) Close() {
	c.stream.Close()
	c.console.Close()
}

// watchers are an outlet as its WHEP stream sees it. Operators are not counted among the viewers.
type watchers struct{ outlet *Outlet }

func (w watchers) Live() bool       { return w.outlet.currentStatus().Notice != captioner.FeedDown }
func (watchers) Viewers(int)        {}
func (watchers) Sent(time.Duration) {}

func (w watchers) Dropped(kind, reason string) {
	w.outlet.metrics.Dropped(w.outlet.origin.Channel, kind, reason)
}

func (w watchers) Messages(ctx context.Context, label string) <-chan []byte {
	if wanted := topic(label); wanted == captionsTopic || wanted == trackingTopic {
		return w.outlet.listen(ctx, wanted)
	}
	return nil
}

// audience is the watchers of what is on air.
type audience struct {
	watchers
	channel *Channel
}

func (a audience) Viewers(change int) { a.channel.metrics.Viewers(a.channel.bus.Name(), change) }

func (a audience) Sent(latency time.Duration) {
	a.channel.metrics.VideoSent(a.channel.bus.Name(), max(latency-a.channel.Delay(), 0))
}
