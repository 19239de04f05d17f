package fsdetect

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	"signwire/internal/inference"
	pb "signwire/proto/signwire/v1"
)

const (
	// longestGap is the longest run of lost poses that a word is read across.
	longestGap = 400 * time.Millisecond
	// A span is read again for a partial each time it has grown by partialFrames, or by a sixteenth if that is more.
	partialFrames = 3
)

// Reader reads one channel. One goroutine uses it at a time.
type Reader struct {
	model *Model
	batch *inference.Batch

	now       time.Duration
	signer    uint32
	resampler resampler
	// waiting are the samples that the model has taken and not yet answered, because it looks ahead.
	waiting []sample
	spanner spanner

	partial   *pb.Spelling
	partialAt int
	spellings []*pb.Spelling
}

// New returns a reader that has seen nothing yet.
func New(model *Model) *Reader {
	reader := &Reader{model: model, batch: model.graph.NewBatch(), resampler: resampler{interval: model.interval}}
	reader.batch.Resize(1)
	return reader
}

// Read takes the next pose. A word ends when the signer changes or leaves, or when poses are lost.
func (r *Reader) Read(p *pb.Pose) (*pb.Reading, error) {
	taken, signer := sampleOf(p), p.GetSigner().GetId()
	if r.resampler.started && taken.time <= r.now {
		return r.reading(), nil
	}
	if signer != r.signer || taken.time-r.now > longestGap {
		if err := r.finish(); err != nil {
			return nil, err
		}
	}
	r.now, r.signer = taken.time, signer
	if signer == 0 {
		return r.reading(), nil
	}
	for _, even := range r.resampler.add(taken) {
		if err := r.step(even); err != nil {
			return nil, err
		}
	}
	r.readPartial()
	return r.reading(), nil
}

// Flush ends the word that is being spelled, at the end of a file or a feed.
func (r *Reader) Flush() (*pb.Reading, error) {
	if err := r.finish(); err != nil {
		return nil, err
	}
	return r.reading(), nil
}

func (r *Reader) step(next sample) error {
	hands := r.batch.Input(handsInput, 0)
	copy(hands[copy(hands, next.hands[0][:]):], next.hands[1][:])
	if err := r.batch.Run(); err != nil {
		return err
	}
	copy(r.batch.Input(stateInput, 0), r.batch.Output(stateOutput, 0))

	r.waiting = append(r.waiting, next)
	if len(r.waiting) <= r.model.lookahead {
		return nil
	}
	answer := frame{
		time:    r.waiting[0].time,
		hands:   r.waiting[0].hands,
		letters: slices.Clone(r.batch.Output(lettersOutput, 0)),
		tags:    [tagCount]float32(r.batch.Output(tagsOutput, 0)),
		// The tracker takes a frame or two to see that hands are up.
		active: slices.ContainsFunc(r.waiting, func(s sample) bool { return s.active }),
	}
	r.waiting = slices.Delete(r.waiting, 0, 1)
	r.readFinal(r.spanner.add(answer))
	return nil
}

// finish gets the answers that are still due by showing the model no hands, and starts afresh.
func (r *Reader) finish() error {
	if !r.resampler.started {
		return nil
	}
	for range r.model.lookahead {
		if err := r.step(sample{}); err != nil {
			return err
		}
	}
	r.readFinal(r.spanner.close())
	clear(r.batch.Input(stateInput, 0))
	r.waiting, r.resampler = nil, resampler{interval: r.model.interval}
	return nil
}

func (r *Reader) readFinal(span []frame) {
	if len(span) == 0 {
		return
	}
	if spelling := r.model.spell(span, true); spelling.GetLetters() != "" || r.partial != nil {
		r.spellings = append(r.spellings, spelling)
	}
	r.partial, r.partialAt = nil, 0
}

// readPartial sends the word so far when its letters have changed, or whether it is good enough to show.
func (r *Reader) readPartial() {
	span := r.spanner.current()
	if len(span) < r.partialAt+max(partialFrames, len(span)/16) {
		return
	}
	r.partialAt = len(span)
	spelling := r.model.spell(span, false)
	crossed := (spelling.GetConfidence() >= confidence.Showable) != (r.partial.GetConfidence() >= confidence.Showable)
	if spelling.GetLetters() != "" && (crossed || spelling.GetLetters() != r.partial.GetLetters()) {
		r.partial, r.spellings = spelling, append(r.spellings, spelling)
	}
}

func (r *Reader) reading() *pb.Reading {
	until := r.now
	if len(r.spanner.open) > 0 {
		until = r.spanner.open[0].time
	} else if len(r.waiting) > 0 {
		until = r.waiting[0].time
	}
	reading := &pb.Reading{Header: &pb.Header{MediaTime: durationpb.New(r.now)}, ReadUntil: durationpb.New(until), Spellings: r.spellings}
	r.spellings = nil
	return reading
}
