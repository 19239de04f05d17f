package desk

import (
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

// CommandLife is how long a command is waited for. One that is older is not carried out.
const CommandLife = 10 * time.Second

// Command stores an operator's command, and waits until the holder of the lease has carried it out or refused it.
// An error means that neither was confirmed within [CommandLife].
func (d *Desk) Command(ctx context.Context, control *pb.Control) (*pb.Action, error) {
	ctx, cancel := context.WithTimeout(ctx, CommandLife)
	defer cancel()
	control.Header, control.Request = &pb.Header{CaptureTime: timestamppb.Now()}, rand.Text()
	answer := make(chan *pb.Action, 1)
	d.asking.Store(control.Request, answer)
	defer d.asking.Delete(control.Request)
	// A command whose storing was not confirmed may have been stored all the same.
	_ = d.bus.Publisher(bus.Control).Store(ctx, control, func(error) {})
	select {
	case action := <-answer:
		return action, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Answer ends the wait for a command, if it was given on this replica.
func (d *Desk) Answer(action *pb.Action) {
	if answer, waiting := d.asking.LoadAndDelete(action.GetControl().GetRequest()); waiting {
		answer.(chan *pb.Action) <- action
	}
}

// Log hands over the JSON of each command of a period, until take returns false.
func (d *Desk) Log(ctx context.Context, from, to time.Time, take func(line []byte) bool) error {
	return bus.Replay(ctx, d.bus, bus.Log, from.Add(-time.Minute), func(logged bus.Delivery[*pb.Action]) bool {
		line := logLineOf(logged.Message)
		if line.Time.Before(from.Truncate(time.Millisecond)) || line.Time.After(to) {
			return !line.Time.After(to.Add(CommandLife))
		}
		return take(subtitle.Encode(line))
	})
}
