package web

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"signwire/captioner"
	"signwire/internal/subtitle"
	pb "signwire/proto/signwire/v1"
)

// sentencesKept is how many a console is given as it connects.
const sentencesKept = 50

// Desk tells consoles what a channel reads and what becomes of it. It is safe for concurrent use, and never
// waits for a console.
type Desk struct {
	origin subtitle.Origin

	mutex    sync.Mutex
	consoles map[chan []byte]struct{}
	// The last message of each of these types.
	state, clock, stages []byte
	sentences            []sentenceMessage
	scenes               subtitle.SceneSampler
	// The requests that wait for their commands, by id.
	asking map[string]chan error
}

func newDesk(origin subtitle.Origin) *Desk {
	return &Desk{origin: origin, consoles: map[chan []byte]struct{}{}, scenes: subtitle.SceneSampler{Origin: origin}, asking: map[string]chan error{}}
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
func (d *Desk) Sentence(entry captioner.Entry) {
	message := sentenceMessageOf(entry)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if i := slices.IndexFunc(d.sentences, func(old sentenceMessage) bool { return old.ID == entry.ID }); i >= 0 {
		d.sentences[i] = message
	} else {
		d.sentences = append(d.sentences[max(0, len(d.sentences)+1-sentencesKept):], message)
	}
	d.send(encode(message))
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

// Answer ends the request that gave a command, if it still waits. A nil refusal means that it has taken effect.
func (d *Desk) Answer(request string, refusal error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if answer, waiting := d.asking[request]; waiting {
		delete(d.asking, request)
		answer <- refusal
	}
}

// expect returns where the answer to a request will come, until ctx is done.
func (d *Desk) expect(ctx context.Context, request string) <-chan error {
	answer := make(chan error, 1)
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
		queue <- encode(sentence)
	}
	d.consoles[queue] = struct{}{}
	context.AfterFunc(ctx, func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		delete(d.consoles, queue)
	})
	return queue
}
