package broadcast

import (
	"context"
	"crypto/x509"
	"slices"
	"strings"
	"sync"
	"time"

	"signwire/captioner"
	pb "signwire/proto/signwire/v1"
)

// The states of [pb.OutputStatus].
const (
	Sending = "sending"
	Waiting = "waiting"
	Down    = "down"
)

// With a delay, the gate sends a cue just as the viewers' picture reaches it. Pictures then wait this much longer, so
// that the cue is there for its own frame, even one that is decoded early.
const cueWait = 300 * time.Millisecond

// Settings say where a channel's programme goes.
type Settings struct {
	// As [Parse] takes them.
	Addresses    []string
	TeletextPage int
	// The channel's picture is held back, so that its cues can be on time.
	Delayed bool
	// Who may vouch for a server's certificate. Nil means the system's authorities.
	Authorities *x509.CertPool
}

// Meter is told how the destinations are served. Each is known by its place among the addresses, counted from 1.
// Its methods must not block.
type Meter interface {
	// Statuses is given the state of all, whenever one changes.
	Statuses([]*pb.OutputStatus)
	Sent(place, bytes int)
	Failed(place int)
	// Skipped is told of each picture that is left out because its destination is too slow.
	Skipped()
}

// Outputs is a [captioner.Output] for all of a channel's destinations. It is safe for concurrent use.
type Outputs struct {
	programme *captioner.Programme
	video     *captioner.Demand
	changed   chan struct{}

	mutex        sync.Mutex
	settings     Settings
	destinations []*destination
	// How many calls of Send and StandBy are running. stopWanting is set while the video is wanted.
	prepared    int
	stopWanting context.CancelFunc
}

// New returns outputs with no destination. They want the video only while they have one, and send or stand by.
func New(programme *captioner.Programme, video *captioner.Demand) *Outputs {
	return &Outputs{programme: programme, video: video, changed: make(chan struct{}, 1)}
}

// Configure never blocks. A destination whose address and teletext page stay the same keeps its connection.
func (o *Outputs) Configure(settings Settings) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	old := o.destinations
	o.settings, o.destinations = settings, nil
	for _, text := range settings.Addresses {
		same := slices.IndexFunc(old, func(d *destination) bool {
			return d.text == text && (d.page == settings.TeletextPage || d.isRTMP()) && !slices.Contains(o.destinations, d)
		})
		if same >= 0 {
			o.destinations = append(o.destinations, old[same])
		} else {
			o.destinations = append(o.destinations, newDestination(text, settings.TeletextPage))
		}
	}
	o.settleDemand()
	o.wake()
}

// StandBy takes the video until ctx is done, so that [Outputs.Send] can go on at once from another replica.
func (o *Outputs) StandBy(ctx context.Context) {
	defer o.prepare()()
	<-ctx.Done()
}

// prepare wants what the destinations need, until done is called.
func (o *Outputs) prepare() (done func()) {
	count := func(change int) {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		o.prepared += change
		o.settleDemand()
	}
	count(+1)
	return func() { count(-1) }
}

// settleDemand needs the mutex held.
func (o *Outputs) settleDemand() {
	switch needed := o.prepared > 0 && len(o.destinations) > 0; {
	case needed && o.stopWanting == nil:
		var ctx context.Context
		ctx, o.stopWanting = context.WithCancel(context.Background())
		o.video.Want(ctx)
	case !needed && o.stopWanting != nil:
		o.stopWanting()
		o.stopWanting = nil
	}
}

// Wants says which of the tracks that ingest sends only on request the destinations need.
func (o *Outputs) Wants() (picture, aac bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.prepared == 0 {
		return false, false
	}
	for _, d := range o.destinations {
		picture = picture || d.takesOwn(d.offered) || d.offered == "" && !d.address.burn
		aac = aac || d.needsAAC(time.Now())
	}
	return picture, aac
}

// Air queues an item for each destination that is to get it.
func (o *Outputs) Air(item captioner.Item) {
	isCaption := item.Cue != nil && !item.History || item.Status != nil
	if !isCaption && item.Video == nil && item.Audio == nil && item.Original == nil {
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	now := time.Now()
	due := now
	if o.settings.Delayed {
		due = now.Add(cueWait)
	}
	for _, d := range o.destinations {
		if isCaption {
			d.link.addCaption(item)
		} else if d.admit(item, now) {
			d.link.add(item, due)
		}
	}
}

// Close gives up the destinations. [Outputs.Send] has ended their connections by the time that it returns.
func (o *Outputs) Close() { o.Configure(Settings{}) }

// Send connects to every destination and keeps it served, until ctx is done. Only one replica may call it at a time.
func (o *Outputs) Send(ctx context.Context, meter Meter) {
	defer o.prepare()()
	var running sync.WaitGroup
	defer running.Wait()
	stops := map[*destination]context.CancelFunc{}
	for {
		o.mutex.Lock()
		for d, stop := range stops {
			if !slices.Contains(o.destinations, d) {
				stop()
				delete(stops, d)
			}
		}
		var statuses []*pb.OutputStatus
		for _, d := range o.destinations {
			if stops[d] == nil {
				served, stop := context.WithCancel(ctx)
				stops[d], d.status = stop, d.statusOf(Waiting, "connecting")
				running.Go(func() { sender{o, d, meter}.run(served) })
			}
			statuses = append(statuses, d.status)
		}
		o.mutex.Unlock()
		meter.Statuses(statuses)
		select {
		case <-o.changed:
		case <-ctx.Done():
			return
		}
	}
}

func (o *Outputs) wake() {
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

func (d *destination) statusOf(state, detail string) *pb.OutputStatus {
	status := &pb.OutputStatus{State: state, Detail: strings.ToValidUTF8(detail, "?")}
	if d.invalid == nil {
		status.Address = d.address.String()
	}
	return status
}
