package translator

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	pb "signwire/proto/signwire/v1"
)

// Patience is how long a live sentence waits for poses and readings before [Translator.Expire] closes it. The tracker can
// hold poses back for 2.4 s.
const Patience = 4 * time.Second

// SpotterLead is how far before the open sentence the poses for a resumed translator should start, so that the spotter
// does not take the end of a sign for another.
const SpotterLead = 2 * time.Second

// joining keeps a sentence true across a change of the translator's or of fsdetect's owner.
type joining struct {
	// A resumed translator has had no pose yet, or no reading.
	awaitsPose, awaitsReading bool
	openFrom                  time.Duration
	// How far fsdetect has read, and the word that it is still reading.
	readUntil  time.Duration
	unfinished *pb.Spelling
}

// startsLate reports whether a pose is a resumed translator's first, and comes after the open sentence's start.
func (j *joining) startsLate(pose *pb.Pose) bool {
	first := j.awaitsPose
	j.awaitsPose = false
	return first && pose.GetHeader().GetMediaTime().AsDuration() > j.openFrom
}

// spellings returns those of a reading that are news, and whether any signing before it went unread. A new fsdetect
// reads the last seconds again, so the words that its predecessor has sent are left out, and the one that it left
// unfinished is withdrawn.
func (j *joining) spellings(reading *pb.Reading) (spellings []*pb.Spelling, gap bool) {
	spellings = reading.GetSpellings()
	switch {
	case reading.GetRereadFrom() != nil:
		gap = reading.GetRereadFrom().AsDuration() > j.readUntil
		spellings = slices.DeleteFunc(slices.Clone(spellings), func(spelling *pb.Spelling) bool {
			return spelling.GetStart().AsDuration()/2+spelling.GetEnd().AsDuration()/2 < j.readUntil
		})
		if cut := j.unfinished; cut != nil {
			spellings = slices.Insert(spellings, 0, &pb.Spelling{Start: cut.GetStart(), End: cut.GetEnd(), Final: true})
		}
	case j.awaitsReading:
		gap = reading.GetHeader().GetMediaTime().AsDuration() > j.readUntil
	}
	for _, spelling := range spellings {
		if !spelling.GetFinal() {
			j.unfinished = spelling
		} else if proto.Equal(spelling.GetStart(), j.unfinished.GetStart()) {
			j.unfinished = nil
		}
	}
	j.awaitsReading, j.readUntil = false, reading.GetReadUntil().AsDuration()
	return spellings, gap
}

// PoseAfterLoss is [Translator.Pose] for a pose before which others were lost. A long loss ends one sentence, and may
// have taken the start of the next, so both become fragments.
func (t *Translator) PoseAfterLoss(pose *pb.Pose) Result {
	t.joining.awaitsPose = false
	t.Gap()
	defer t.Gap()
	return t.Pose(pose)
}

// LastStates keeps the last draft of each sentence, so that the text does not go back when messages are read again.
func LastStates(drafts []Draft) (last []Draft) {
	for i, draft := range drafts {
		if !slices.ContainsFunc(drafts[i+1:], func(later Draft) bool { return later.Read().GetId() == draft.Read().GetId() }) {
			last = append(last, draft)
		}
	}
	return last
}
