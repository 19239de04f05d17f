// Package channel holds what one captioner replica has of a channel: the two programmes with their outputs, the desk
// and the record. The service feeds them, and the routes serve them.
package channel

import (
	"sync/atomic"
	"time"

	"signwire/captioner"
	"signwire/captioner/broadcast"
	"signwire/captioner/events"
	"signwire/captioner/hls"
	"signwire/captioner/viewers"
	"signwire/captioner/whep"
	"signwire/internal/bus"
	"signwire/services/captioner/desk"
	"signwire/services/captioner/record"
	"signwire/services/telemetry"
	"signwire/services/telemetry/latency"
)

// Channel is safe for concurrent use.
type Channel struct {
	Name string
	// What viewers get. Of what is read, give it only what has come out of the gate.
	OnAir *captioner.Programme
	// The operator's picture, with no delay, and the captions before the gate.
	Preview *captioner.Programme

	// The programmes air video only while it is wanted. Ingest makes AAC of other sound only while that is.
	Video, AAC captioner.Demand

	// The outputs that have routes. Console is the preview's.
	Viewers, Console *viewers.Output
	Events           *events.Output
	HLS              *hls.Output
	// The destinations that the programme is sent to.
	Outputs *broadcast.Outputs

	Desk    *desk.Desk
	Record  *record.Record
	Latency *latency.Recorder

	policy atomic.Pointer[captioner.Policy]
}

// New returns a channel with its feed down, and with no delay or approval.
func New(subjects bus.Channel, media *whep.Server, metrics *telemetry.Metrics) *Channel {
	c := &Channel{
		Name: subjects.Name(), OnAir: captioner.NewProgramme(), Preview: captioner.NewProgramme(),
		Desk: desk.New(subjects), Record: record.New(subjects), Latency: latency.New(subjects, metrics),
	}
	c.Govern(captioner.Policy{})
	meter := viewersMeter{consoleMeter{c, metrics}}
	metrics.Viewers(c.Name, 0)

	c.Console = attach(c.Preview, viewers.New(c.Preview, c.Name, media.NewOperatorStream, meter.consoleMeter))
	c.Viewers = attach(c.OnAir, viewers.New(c.OnAir, c.Name, media.NewStream, meter))
	c.Console.Want, c.Viewers.Want = c.Video.Want, c.Video.Want
	c.Outputs = attach(c.OnAir, broadcast.New(c.OnAir, &c.Video))
	c.Events = attach(c.OnAir, events.New(c.OnAir, c.Name, meter.Dropped))
	c.HLS = attach(c.OnAir, hls.New(c.Delay, &c.Video, &c.AAC))
	return c
}

func attach[O captioner.Output](programme *captioner.Programme, output O) O {
	programme.Attach(output)
	return output
}

// Govern sets the channel's policy. It takes effect on air, and viewers stay connected.
func (c *Channel) Govern(policy captioner.Policy) { c.policy.Store(&policy) }

// Policy returns the policy in force.
func (c *Channel) Policy() captioner.Policy { return *c.policy.Load() }

// Delay is how long the viewers' picture is held back.
func (c *Channel) Delay() time.Duration { return c.Policy().Delay }

// Close closes every output, and waits for them.
func (c *Channel) Close() {
	c.OnAir.Close()
	c.Preview.Close()
}

// consoleMeter counts only drops, since operators are not among the viewers.
type consoleMeter struct {
	channel *Channel
	metrics *telemetry.Metrics
}

func (m consoleMeter) Dropped(kind, reason string) { m.metrics.Dropped(m.channel.Name, kind, reason) }
func (consoleMeter) Viewers(int)                   {}
func (consoleMeter) Sent(time.Duration)            {}
func (consoleMeter) Reports() func([]byte)         { return nil }

type viewersMeter struct{ consoleMeter }

func (m viewersMeter) Viewers(change int)    { m.metrics.Viewers(m.channel.Name, change) }
func (m viewersMeter) Reports() func([]byte) { return m.channel.Latency.Viewer() }

func (m viewersMeter) Sent(latency time.Duration) {
	m.metrics.VideoSent(m.channel.Name, max(latency-m.channel.Delay(), 0))
}
