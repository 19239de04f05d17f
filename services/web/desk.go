package web

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	pb "signwire/proto/signwire/v1"
)

// SentencesKept is how many a console is given as it connects.
const SentencesKept = 50

// Desk tells consoles what a channel reads and what becomes of it. It is safe for concurrent use, and never
// waits for a console.
type Desk struct {
	origin subtitle.Origin

	mutex    sync.Mutex
	consoles map[chan []byte]struct{}
	// The last message of each of these types.
	state, clock, stages []byte
	sentences            []*pb.DeskSentence
	scenes               subtitle.SceneSampler
	// The requests that wait for their commands, by id.
	asking map[string]chan *pb.Action
}

func newDesk(origin subtitle.Origin) *Desk {
	return &Desk{origin: origin, consoles: map[chan []byte]struct{}{}, scenes: subtitle.SceneSampler{Origin: origin}, asking: map[string]chan *pb.Action{}}
}

// State tells how the channel is set, if that has changed.
func (d *Desk) State(policy captioner.Policy, settings *pb.Settings, notice captioner.Notice) {
	data := encode(stateMessageOf(policy, settings, notice))
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !bytes.Equal(data, d.state) {
		d.state = d.send(data)
	}
}

// Clock tells where the two pictures are.
func (d *Desk) Clock(clock captioner.Clock) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.clock = d.send(encode(clockMessage{Type: "clock", Live: seconds(clock.Live), Air: seconds(clock.Air)}))
}

// Stages tells how each stage is doing.
func (d *Desk) Stages(stages []StageReport) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.stages = d.send(encode(stagesMessageOf(stages)))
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
	d.send(encode(sentenceMessageOf(sentence)))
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
			old.Fate, old.Deadline = string(captioner.Withdrawn), nil
		}
		earlier = append(earlier, old)
	}
	all := slices.Concat(earlier, sentences)
	for _, sentence := range all {
		if i := slices.IndexFunc(d.sentences, sameSentence(sentence)); i < 0 || !proto.Equal(d.sentences[i], sentence) {
			d.send(encode(sentenceMessageOf(sentence)))
		}
	}
	d.sentences = all[max(0, len(all)-SentencesKept):]
}

func sameSentence(one *pb.DeskSentence) func(*pb.DeskSentence) bool {
	return func(other *pb.DeskSentence) bool { return other.GetId() == one.GetId() }
}

// Word tells of a sign or a finished spelling, with its other readings.
func (d *Desk) Word(word *pb.Word) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if word.GetSign() != nil {
		d.send(encode(d.origin.Sign(word.GetSign())))
	} else {
		d.send(encode(d.origin.Spelling(word)))
	}
}

// Scene tells the scene's words, if they have changed.
func (d *Desk) Scene(scene *pb.Scene) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if object, due := d.scenes.Sample(scene); due {
		d.send(encode(object))
	}
}

// Answer ends the request that gave a command, if it waits on this replica.
func (d *Desk) Answer(action *pb.Action) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	request := action.GetControl().GetRequest()
	if answer, waiting := d.asking[request]; waiting {
		delete(d.asking, request)
		answer <- action
	}
}

// expect returns where the answer to a request will come, until ctx is done.
func (d *Desk) expect(ctx context.Context, request string) <-chan *pb.Action {
	answer := make(chan *pb.Action, 1)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.asking[request] = answer
	context.AfterFunc(ctx, func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		delete(d.asking, request)
	})
	return answer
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

// listen queues messages until ctx is done, starting with how things stand.
func (d *Desk) listen(ctx context.Context) <-chan []byte {
	queue := make(chan []byte, listenerQueue)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, data := range [][]byte{d.state, d.clock, d.stages} {
		if data != nil {
			queue <- data
		}
	}
	if scene, found := d.scenes.Current(); found {
		queue <- encode(scene)
	}
	for _, sentence := range d.sentences {
		queue <- encode(sentenceMessageOf(sentence))
	}
	d.consoles[queue] = struct{}{}
	context.AfterFunc(ctx, func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		delete(d.consoles, queue)
	})
	return queue
}
