package fsdetect

import (
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

// Patience is how long a live word waits for its next pose before it is withdrawn. That is longer than the tracker holds
// poses back, and shorter than the translator waits.
const Patience = 3 * time.Second

// unsureStart is how soon after a gap a word can seem to start, and yet have started in the gap.
const unsureStart = 500 * time.Millisecond

// WholeReader is a [Reader] that gives only the words that it has seen whole, since a word that was cut short is not
// the word that was signed. Files and live channels both read through one.
type WholeReader struct {
	reader *Reader
	// The media time of the last pose, if there has been one.
	last  time.Duration
	begun bool
	// The next pose follows a gap.
	interrupted bool
	wholeFrom   time.Duration
}

// NewWhole returns a reader that has seen nothing yet.
func NewWhole(model *Model) *WholeReader { return &WholeReader{reader: New(model)} }

// Read takes the next pose. afterGap reports that too much was lost before it to read a word across. The translator
// must be told that before it is given the reading.
func (w *WholeReader) Read(pose *pb.Pose) (reading *pb.Reading, afterGap bool, err error) {
	at := pose.GetHeader().GetMediaTime().AsDuration()
	afterGap = w.interrupted || w.begun && at-w.last > longestGap
	cut := &pb.Reading{}
	if afterGap {
		cut, err = w.Withdraw()
		if err != nil {
			return nil, true, err
		}
		w.wholeFrom = at + unsureStart
	}
	w.last, w.begun, w.interrupted = at, true, false
	reading, err = w.whole(w.reader.Read(pose))
	if err != nil {
		return nil, afterGap, err
	}
	reading.Spellings = append(cut.Spellings, reading.Spellings...)
	return reading, afterGap, nil
}

// Interrupt says that the next pose follows a gap, whatever its time.
func (w *WholeReader) Interrupt() { w.interrupted = true }

// Withdraw takes back the word that is being spelled, when the rest of it will not come.
func (w *WholeReader) Withdraw() (*pb.Reading, error) {
	reading, err := w.Flush()
	for i, cut := range reading.GetSpellings() {
		reading.Spellings[i] = Withdrawal(cut)
	}
	return reading, err
}

// Flush ends the word that is being spelled, at the end of a file.
func (w *WholeReader) Flush() (*pb.Reading, error) { return w.whole(w.reader.Flush()) }

// WholeFrom returns the time from which every word that starts has been seen whole.
func (w *WholeReader) WholeFrom() time.Duration { return w.wholeFrom }

// Withdrawal returns the spelling that takes back another.
func Withdrawal(spelling *pb.Spelling) *pb.Spelling {
	return &pb.Spelling{Start: spelling.GetStart(), End: spelling.GetEnd(), Final: true}
}

func (w *WholeReader) whole(reading *pb.Reading, err error) (*pb.Reading, error) {
	if err != nil {
		return nil, err
	}
	reading.Spellings = slices.DeleteFunc(reading.Spellings, func(spelling *pb.Spelling) bool {
		return spelling.GetStart().AsDuration() < w.wholeFrom
	})
	return reading, nil
}
