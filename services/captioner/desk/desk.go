// Package desk is the operator's side of a channel. desk.go tells consoles what is read and what becomes of it, in the
// JSON of messages.go, and commands.go takes their commands and reads the log of them.
package desk

import (
	"bytes"
	"context"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

const (
	// SentencesKept is how many a console is given as it connects. It is all that the gate keeps.
	SentencesKept = 128
	// consoleQueue holds those, and many seconds of what follows.
	consoleQueue = 512
)

// Desk tells consoles what a channel reads and what becomes of it. It is safe for concurrent use, and never
// waits for a console.
type Desk struct {
	bus    bus.Channel
	origin subtitle.Origin
	// For the id of each command that is waited for, the chan *pb.Action that takes its answer.
	asking sync.Map

	mutex    sync.Mutex
	consoles map[chan []byte]struct{}
	// The last message of each of these types.
	state, clock, stages []byte
	sentences            []*pb.DeskSentence
	scenes               subtitle.SceneSampler
}

// New returns a channel's desk.
func New(subjects bus.Channel) *Desk {
	origin := subtitle.Origin{Channel: subjects.Name()}
	return &Desk{bus: subjects, origin: origin, consoles: map[chan []byte]struct{}{}, scenes: subtitle.SceneSampler{Origin: origin}}
}

// State tells how the channel is set, and the notices of its two pictures, if any of that has changed.
func (d *Desk) State(policy captioner.Policy, settings *pb.Settings, onAir, live captioner.Notice) {
	data := subtitle.Encode(stateMessageOf(policy, settings, onAir, live))
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !bytes.Equal(data, d.state) {
		d.state = d.send(data)
	}
}

// Clock tells where the two pictures are. A frame's header ties them to the time of day.
func (d *Desk) Clock(clock captioner.Clock, frame *pb.Header) {
	zero := frame.GetCaptureTime().AsTime().Add(-frame.GetMediaTime().AsDuration()).Truncate(time.Millisecond)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.clock = d.send(subtitle.Encode(clockMessage{Type: "clock", Live: seconds(clock.Live), Air: seconds(clock.Air), Zero: zero}))
}

// Stages tells how each stage is doing.
func (d *Desk) Stages(stages []StageReport) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.stages = d.send(subtitle.Encode(stagesMessageOf(stages)))
}

// Sentence tells of a sentence that is new or has changed.
func (d *Desk) Sentence(sentence *pb.DeskSentence) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if i := slices.IndexFunc(d.sentences, sameSentence(sentence)); i >= 0 {
		d.sentences[i] = sentence
	} else {
		d.sentences = append(d.sentences[max(0, len(d.sentences)+1-SentencesKept):], sentence)
	}
	d.send(subtitle.Encode(sentenceMessageOf(sentence)))
}

// Recap takes the gate's newest sentences, and tells of those that consoles lack. One that waits and is not among
// them has been lost.
func (d *Desk) Recap(sentences []*pb.DeskSentence) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	var earlier []*pb.DeskSentence
	for _, old := range d.sentences {
		if slices.ContainsFunc(sentences, sameSentence(old)) {
			continue
		}
		if old.GetDeadline() != nil {
			old = proto.CloneOf(old)
			old.Fate, old.Deadline, old.Editors, old.Expires = string(captioner.Withdrawn), nil, nil, nil
		}
		earlier = append(earlier, old)
	}
	all := slices.Concat(earlier, sentences)
	for _, sentence := range all {
		if i := slices.IndexFunc(d.sentences, sameSentence(sentence)); i < 0 || !proto.Equal(d.sentences[i], sentence) {
			d.send(subtitle.Encode(sentenceMessageOf(sentence)))
		}
	}
	d.sentences = all[max(0, len(all)-SentencesKept):]
}

func sameSentence(one *pb.DeskSentence) func(*pb.DeskSentence) bool {
	return func(other *pb.DeskSentence) bool { return other.GetId() == one.GetId() }
}

// Word tells of a sign or a finished spelling, with its other candidates.
func (d *Desk) Word(word *pb.Word) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.send(subtitle.Encode(d.origin.Word(word)))
}

// Scene tells the scene's words, if they have changed.
func (d *Desk) Scene(scene *pb.Scene) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if object, due := d.scenes.Sample(scene); due {
		d.send(subtitle.Encode(object))
	}
}

// send lets go of a console that has fallen behind, since one that has missed a message would show a false state.
// The caller holds the mutex.
func (d *Desk) send(data []byte) []byte {
	for queue := range d.consoles {
		select {
		case queue <- data:
		default:
			delete(d.consoles, queue)
			close(queue)
		}
	}
	return data
}

// Listen queues messages until ctx is done, starting with how things stand.
func (d *Desk) Listen(ctx context.Context) <-chan []byte {
	queue := make(chan []byte, consoleQueue)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, data := range [][]byte{d.state, d.clock, d.stages} {
		if data != nil {
			queue <- data
		}
	}
	if scene, found := d.scenes.Current(); found {
		queue <- subtitle.Encode(scene)
	}
	for _, sentence := range d.sentences {
		queue <- subtitle.Encode(sentenceMessageOf(sentence))
	}
	d.consoles[queue] = struct{}{}
	context.AfterFunc(ctx, func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		delete(d.consoles, queue)
	})
	return queue
}
