package captioner

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"signwire/internal/confidence"
	pb "signwire/proto/signwire/v1"
)

const (
	// Less signing than this may be only the hands on their way. It is half the shortest unread sentence among ten real
	// Auslan ones. It can be under longestUnread, because no caption is still to come by the time that it is applied.
	minOmission = 1200 * time.Millisecond
	// Longer signing is given out in pieces of this length, so that a live playlist does not wait for its end.
	maxOmission = 6 * time.Second
	// Two poses that are further apart say nothing of the time between them.
	maxPoseStep = 400 * time.Millisecond
	// Signing that no sentence has claimed this long after it passed is taken to have none coming.
	omissionWait = longestLag
	// This bounds what waits while the clock stands still. It is two minutes of poses at 30 a second.
	maxStretches = 4096
)

// stretch is a time during which someone signed.
type stretch struct {
	span
	// Words were read in it and not shown, so it is pointed out however short it is.
	certain bool
}

// omissions finds the signing that gets no caption. What it finds depends on the poses and the final sentences, and
// not on when they came, as long as each sentence is heard of within omissionWait.
type omissions struct {
	lastPose time.Duration
	// The signing that is not settled yet, in order of its start.
	stretches []stretch
	// The times of the final cues that could lie over that signing.
	captions []span
	// Where the last full-length omission ended. Signing that goes on from there needs no least length.
	continued time.Duration
}

// isSigning reports whether the signer's hands are up, and have not been held still for as long as a rest.
func isSigning(pose *pb.Pose) bool {
	return pose.GetSigner() != nil && pose.GetActive() && pose.GetStill().AsDuration() < longestRest
}

// Pose takes what the tracker saw, to learn when someone was signing.
func (g *Gate) Pose(pose *pb.Pose) {
	step := span{g.omissions.lastPose, timeOf(pose)}
	g.omissions.lastPose = step.to
	if isSigning(pose) && step.from < step.to && step.to-step.from <= maxPoseStep {
		g.omissions.add(stretch{span: step})
	}
}

// Flush returns the omissions that still wait, at the end of a file.
func (g *Gate) Flush() []*pb.Cue { return g.omissions.settle(math.MaxInt64) }

// omit notes that a sentence will not be shown. One with no word good enough to show may have been any movement.
func (g *Gate) omit(e *entry) {
	showable := func(word *pb.Word) bool { return word.GetConfidence() >= confidence.Showable }
	if e.typed || !slices.ContainsFunc(e.read.GetWords(), showable) {
		return
	}
	// Viewers have a notice of their own while a hold lasts.
	g.result.Uncaptioned = g.result.Uncaptioned || e.fate != Stopped || !g.hold.on
	g.omissions.add(stretch{span: span{e.start(), e.read.GetEnd().AsDuration() + recordLinger}, certain: true})
}

// releaseOmissions gives out those in the time that no caption can come for any more.
func (g *Gate) releaseOmissions() {
	settled, open := max(g.clock.Live, g.clock.Air)-omissionWait, time.Duration(math.MaxInt64)
	for _, e := range g.entries {
		switch {
		case e.typed:
		case e.undecided() || e.unmarked:
			open = min(open, e.start())
		case e.read.GetFinal():
			// Finals come in order.
			settled = max(settled, e.read.GetEnd().AsDuration())
		}
	}
	g.result.Omissions = g.omissions.settle(min(settled, open))
}

func (o *omissions) add(next stretch) {
	place, _ := slices.BinarySearchFunc(o.stretches, next.from, func(s stretch, from time.Duration) int { return cmp.Compare(s.from, from) })
	o.stretches = slices.Insert(o.stretches, place, next)
	o.stretches = o.stretches[max(0, len(o.stretches)-maxStretches):]
}

// captioned notes a cue that has been laid out.
func (o *omissions) captioned(cue *pb.Cue) {
	if cue.GetFinal() && cue.GetText() != "" {
		o.captions = append(o.captions, span{cue.GetStart().AsDuration(), cue.GetEnd().AsDuration()})
	}
}

// settle returns the omissions that are complete, given that all captions before a time are known.
func (o *omissions) settle(known time.Duration) (found []*pb.Cue) {
	o.stretches = slices.DeleteFunc(o.stretches, func(s stretch) bool { return !s.certain && o.captionDuring(s.span) })
	for len(o.stretches) > 0 {
		run, signed, count := o.firstRun(known)
		if count == 0 {
			break
		}
		o.stretches = o.stretches[count:]
		goesOn := o.continued > 0 && run.from <= o.continued
		if !run.certain && !goesOn && signed < minOmission {
			continue
		}
		if run.to-run.from >= maxOmission {
			o.continued = run.to
		}
		found = append(found, &pb.Cue{
			Id: "u" + strconv.FormatInt(run.from.Milliseconds(), 10), Start: durationpb.New(run.from), End: durationpb.New(run.to),
			Final: true, Uncaptioned: true,
		})
	}
	if len(o.stretches) > 0 {
		known = min(known, o.stretches[0].from)
	}
	// A sentence can come before its last poses do.
	o.captions = slices.DeleteFunc(o.captions, func(caption span) bool { return caption.to < known-omissionWait })
	return found
}

// firstRun joins the first stretches, up to a rest, a caption or the greatest length. It says for how long they were
// signed and how many they are, or gives a count of 0 if the run may yet grow.
func (o *omissions) firstRun(known time.Duration) (run stretch, signed time.Duration, count int) {
	run = o.stretches[0]
	for _, next := range o.stretches {
		if next.from >= known {
			break
		}
		apart := next.from > run.to+longestRest || o.captionDuring(span{run.to, next.from})
		if count > 0 && (apart || run.to-run.from >= maxOmission && next.from >= run.to) {
			return run, signed, count
		}
		run.to, run.certain = max(run.to, next.to), run.certain || next.certain
		signed += next.to - next.from
		count++
	}
	if count == 0 || known <= run.to+longestRest && !o.captionDuring(span{run.to, known}) {
		return run, signed, 0
	}
	return run, signed, count
}

func (o *omissions) captionDuring(during span) bool {
	return slices.ContainsFunc(o.captions, func(caption span) bool { return caption.from < during.to && during.from < caption.to })
}
