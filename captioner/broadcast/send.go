package broadcast

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"signwire/captioner"
	"signwire/internal/endpoint"
	pb "signwire/proto/signwire/v1"
)

const (
	// The slowest retry is short, because a server that still holds a dead replica's connection refuses its successor's.
	firstRetry, slowestRetry = 250 * time.Millisecond, 2 * time.Second
	// A connection that lasted this long was a good one, and the back-off starts over.
	steadyAfter = 10 * time.Second
	// A loss stays in the status for this long. It is over the second for which a host may hold back its refusals.
	lossMemory = 2 * time.Second

	noPicture = "there is no picture to send"
)

// sender serves one destination, on the replica that sends.
type sender struct {
	outputs     *Outputs
	destination *destination
	meter       Meter
}

// connection is an open way to a destination.
type connection struct {
	close func()
	// open takes a piece of each stream of sound and data.
	open func(known []*pb.Original) container
	// sent counts bytes. losses counts what is known not to have arrived, and says why.
	sent   func() uint64
	losses func() (count uint64, cause string)
}

// run connects again, with back-off, whenever the connection fails, until ctx is done.
func (s sender) run(ctx context.Context) {
	if err := s.destination.invalid; err != nil {
		s.report(Down, err.Error())
		return
	}
	s.report(Waiting, noPicture)
	select {
	case <-s.destination.watched:
	case <-ctx.Done():
		return
	}
	s.report(Waiting, "connecting")
	for pause := firstRetry; ; pause = min(2*pause, slowestRetry) {
		began := time.Now()
		err := s.attempt(ctx)
		if ctx.Err() != nil {
			return
		}
		s.report(Down, explain(err).Error())
		if place := s.place(); place > 0 {
			s.meter.Failed(place)
		}
		if time.Since(began) > steadyAfter {
			pause = firstRetry
		}
		if !sleep(ctx, pause) {
			return
		}
	}
}

func explain(err error) error {
	switch {
	case endpoint.HungUp(err) && errors.Unwrap(err) == nil, errors.Is(err, syscall.EPIPE), errors.Is(err, syscall.ECONNRESET):
		return errors.New("the destination hung up, or can no longer be reached")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errors.New("the destination has stopped taking the programme")
	}
	return err
}

// attempt serves one connection, and says why it ended.
func (s sender) attempt(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	conn, err := s.connect(ctx, fail)
	if err != nil {
		return err
	}
	defer conn.close()
	// Closing the connection also ends a write that is blocked.
	context.AfterFunc(ctx, conn.close)

	link := newLink(fail)
	start := s.join(link)
	defer s.leave()
	out := conn.open(start.known)
	if s.destination.address.burn {
		burner := newBurner(ctx, out, start.interval, start.from, fail)
		defer func() {
			fail(nil)
			burner.stop()
		}()
		out = burner
	}
	for _, item := range start.backlog {
		if err := link.write(out, item); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
	}
	err = link.carry(ctx, out, s.checker(conn))
	return cmp.Or(context.Cause(ctx), err)
}

func (s sender) connect(ctx context.Context, fail func(error)) (connection, error) {
	var out *datagrams
	switch address := s.destination.address.endpoint.(type) {
	case endpoint.RTMP:
		return s.connectRTMP(ctx, address, fail)
	case endpoint.SRT:
		if address.Listener {
			s.report(Waiting, "listening for a caller")
		}
		conn, err := address.Connect(ctx, func(refusal error) { s.report(Waiting, refusal.Error()) })
		if err != nil {
			return connection{}, err
		}
		out = newDatagrams(ctx, conn, endpoint.DatagramSize)
	case endpoint.UDP:
		conn, err := dialUDP(ctx, address)
		if err != nil {
			return connection{}, err
		}
		out = newDatagrams(ctx, conn, address.PacketSize)
	}
	return connection{
		close: sync.OnceFunc(func() { _ = out.Close() }), sent: out.sent.Load, losses: out.losses,
		open: func(known []*pb.Original) container { return newTransport(out, s.destination.page, known) },
	}, nil
}

func (s sender) connectRTMP(ctx context.Context, address endpoint.RTMP, fail func(error)) (connection, error) {
	s.outputs.mutex.Lock()
	authorities := s.outputs.settings.Authorities
	s.outputs.mutex.Unlock()
	client, err := address.Connect(ctx, true, authorities)
	if err != nil {
		return connection{}, err
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		// A server only acknowledges. gortmplib's reader would write answers, which is not safe beside the pictures.
		_, err := io.Copy(io.Discard, client.NetConn())
		fail(cmp.Or(err, io.EOF))
	})
	return connection{
		close: sync.OnceFunc(func() {
			client.Close()
			reading.Wait()
		}),
		sent: client.BytesSent, losses: func() (uint64, string) { return 0, "" },
		open: func(known []*pb.Original) container { return newRTMP(client, known) },
	}, nil
}

// start is what a connection begins with.
type start struct {
	backlog []captioner.Item
	known   []*pb.Original
	// The usual time between pictures, and the time of the first that is to be sent.
	interval, from time.Duration
}

// join gives a link all that airs from now on. A new connection starts at the last keyframe. Over UDP there is no
// connection, and the receiver may have had those pictures from another replica, so the stream goes on from the next.
func (s sender) join(l *link) (begin start) {
	s.outputs.programme.Join(func(current []captioner.Item) {
		s.outputs.mutex.Lock()
		defer s.outputs.mutex.Unlock()
		d := s.destination
		d.link = l
		for _, item := range current {
			if !item.History {
				l.addCaption(item)
			}
		}
		begin = start{known: d.streams(), interval: d.interval}
		if !d.stale(time.Now()) {
			begin.backlog = slices.Clone(d.backlog)
		}
		if _, isUDP := d.address.endpoint.(endpoint.UDP); isUDP && !d.young() {
			begin.from = d.latest
			begin.backlog = slices.DeleteFunc(begin.backlog, func(item captioner.Item) bool { return !d.address.burn || !isPicture(item) })
		}
	})
	return begin
}

func (s sender) leave() {
	s.outputs.mutex.Lock()
	defer s.outputs.mutex.Unlock()
	s.destination.link = nil
}

// checker returns what reports a connection's progress.
func (s sender) checker(conn connection) func(progress) {
	var sent, lost uint64
	var lostAt, skippedAt time.Time
	pictureAt := time.Now()
	return func(done progress) {
		now, nowSent := time.Now(), conn.sent()
		nowLost, cause := conn.losses()
		if place := s.place(); place > 0 {
			s.meter.Sent(place, int(nowSent-sent))
		}
		for range done.skipped {
			s.meter.Skipped()
			skippedAt = now
		}
		if nowLost > lost {
			lostAt = now
		}
		if done.pictures > 0 {
			pictureAt = now
		}
		sent, lost = nowSent, nowLost
		switch {
		case now.Sub(skippedAt) < steadyAfter && s.destination.address.burn:
			s.report(Down, "this machine or the destination is too slow for burnt-in captions: check the CPU and the network")
		case now.Sub(skippedAt) < steadyAfter:
			s.report(Down, errTooSlow.Error())
		case now.Sub(lostAt) < lossMemory:
			s.report(Down, cause)
		case now.Sub(pictureAt) > longestSilence:
			s.report(Waiting, noPicture)
		default:
			s.report(Sending, "")
		}
	}
}

func (s sender) report(state, detail string) {
	s.outputs.mutex.Lock()
	defer s.outputs.mutex.Unlock()
	if d := s.destination; d.status.GetState() != state || d.status.GetDetail() != detail {
		d.status = d.statusOf(state, detail)
		s.outputs.wake()
	}
}

// place is 0 for a destination that has been given up.
func (s sender) place() int {
	s.outputs.mutex.Lock()
	defer s.outputs.mutex.Unlock()
	return slices.Index(s.outputs.destinations, s.destination) + 1
}
