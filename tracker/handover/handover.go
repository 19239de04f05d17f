// Package handover joins a tracker's poses to those of its predecessor, so that a word is read across the change only if
// nothing of it was missed.
package handover

import (
	"sync/atomic"
	"time"

	pb "signwire/proto/signwire/v1"
)

const (
	// WarmUp is how much a new tracker reads of what its predecessor has read, to find the signer and see that their hands are up.
	WarmUp = 400 * time.Millisecond
	// A successor that starts later than this cannot make the time up.
	longestHandOver = 1500 * time.Millisecond
	// Poses this far apart are one movement.
	longestStep = 200 * time.Millisecond
)

// Joiner joins a tracker's poses to those of its predecessor. The zero value has none.
type Joiner struct {
	// The predecessor's last pose, if it left one.
	Last *pb.Pose
	// Nothing up to this media time is sent, since a predecessor may have sent it.
	sentUntil atomic.Int64

	// Owned by the caller of Admit.
	begun bool
	// Owned by the caller of Join. The signer's id in this tracker and the one that they had are swapped.
	joined    bool
	own, kept uint32
}

// Admit takes every frame before it is decoded, and how far behind the live picture it is. It returns that age with some
// forgiven for the frames since a hand-over, and for those that a standby ingest has held, so that they are read late and not lost.
func (j *Joiner) Admit(video *pb.Video, behind time.Duration) time.Duration {
	at := timeOf(video.GetHeader())
	if !j.begun {
		j.begun = true
		live, last := at+behind, timeOf(j.Last.GetHeader())
		j.sentUntil.Store(int64(live - 1))
		if j.Last != nil && (live-last).Abs() < longestHandOver {
			j.sentUntil.Store(int64(last))
		}
	}
	if until := time.Duration(j.sentUntil.Load()); video.GetHeld() != nil || at >= until-WarmUp && at < until+longestHandOver {
		return max(behind-time.Second, 0)
	}
	return behind
}

// Fresh reports whether the results of a media time are to be sent.
func (j *Joiner) Fresh(at time.Duration) bool { return int64(at) > j.sentUntil.Load() }

// Rewind says that media time has started again, so that no predecessor has sent anything.
func (j *Joiner) Rewind() { j.sentUntil.Store(-1) }

// Join takes each pose that is to be sent. At the first it gives the predecessor's sequence number, if the stages that
// follow have missed nothing. Otherwise they see a gap, and do not take the end of a word for the whole of it.
func (j *Joiner) Join(pose *pb.Pose) (sequence uint64, unbroken bool) {
	if step := timeOf(pose.GetHeader()) - timeOf(j.Last.GetHeader()); !j.joined && j.Last != nil && step > 0 && step <= longestStep {
		was, now := j.Last.GetSigner().GetBox(), pose.GetSigner().GetBox()
		middle := (now.GetLeft() + now.GetRight()) / 2
		unbroken = was.GetLeft() < middle && middle < was.GetRight()
		if unbroken {
			j.own, j.kept = pose.GetSigner().GetId(), j.Last.GetSigner().GetId()
		}
		unbroken = unbroken || !j.Last.GetActive()
	}
	j.joined = true
	// A change of the signer's id would end the word and the sentence.
	pose.Signer = j.renamed(pose.GetSigner())
	for i, other := range pose.GetOthers() {
		pose.Others[i] = j.renamed(other)
	}
	return j.Last.GetHeader().GetSequence(), unbroken
}

func (j *Joiner) renamed(person *pb.Person) *pb.Person {
	if id := person.GetId(); j.own != j.kept && id != 0 && (id == j.own || id == j.kept) {
		return &pb.Person{Id: j.own + j.kept - id, Box: person.GetBox(), Signing: person.GetSigning()}
	}
	return person
}

func timeOf(header *pb.Header) time.Duration { return header.GetMediaTime().AsDuration() }
