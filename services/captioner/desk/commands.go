package desk

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	// CommandLife is how long a command is waited for. One that is older is not carried out.
	CommandLife = 10 * time.Second
	// A pick waits this long for the translator, which composes a sentence in about 0.15 s on an idle core.
	mendPatience = 1500 * time.Millisecond
)

// Command stores an operator's command, and waits until the holder of the lease has carried it out or refused it.
// An error means that neither was confirmed within [CommandLife].
func (d *Desk) Command(ctx context.Context, control *pb.Control) (*pb.Action, error) {
	if control.GetCommand() == pb.Command_COMMAND_PICK {
		d.mend(ctx, control)
	}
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

// mend gives a pick the sentence that the translator makes with it, if it makes one in time. That fits one revision
// of the sentence alone, so the pick is bound to it.
func (d *Desk) mend(ctx context.Context, pick *pb.Control) {
	sentence := d.find(pick.GetSentence())
	words, place := sentence.GetWords(), int(pick.GetWord())
	stale := pick.Revision != nil && pick.GetRevision() != sentence.GetRevision()
	if stale || place >= len(words) || !slices.Contains(words[place].GetAlternatives(), pick.GetText()) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, mendPatience)
	defer cancel()
	picks := captioner.WithPick(sentence.GetPicks(), words[place].GetStart(), pick.GetText())
	mended, err := d.bus.AskMending(ctx, &pb.MendRequest{Sentence: sentence.GetId(), Picks: picks})
	if err == nil && len(mended.GetWords()) > 0 {
		pick.Mended, pick.Revision = mended, new(sentence.GetRevision())
	}
}

// find returns the last version of a sentence, or nil.
func (d *Desk) find(id string) *pb.DeskSentence {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if i := slices.IndexFunc(d.sentences, sameSentence(&pb.DeskSentence{Id: id})); i >= 0 {
		return d.sentences[i]
	}
	return nil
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
