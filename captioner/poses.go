package captioner

import (
	"slices"
	"time"

	pb "signwire/proto/signwire/v1"
)

// PoseQueue keeps poses until the picture on air reaches them. A pose says no more than the picture does, so only the
// delay governs it, and it need not pass the [Gate]. The zero value is ready to use.
type PoseQueue struct{ waiting []*pb.Pose }

// Add takes the next pose, and forgets any that were timed by a clock that has been lost.
func (q *PoseQueue) Add(pose *pb.Pose) {
	q.waiting = slices.DeleteFunc(q.waiting, func(old *pb.Pose) bool { return timeOf(old) > timeOf(pose) })
	q.waiting = queue(q.waiting, pose)
}

// Due returns the poses that can now go to air.
func (q *PoseQueue) Due(policy Policy, clock Clock) (due []*pb.Pose) {
	for len(q.waiting) > 0 && (policy.Delay == 0 || timeOf(q.waiting[0]) <= clock.Air) {
		due = append(due, q.waiting[0])
		q.waiting = q.waiting[1:]
	}
	return due
}

func timeOf(pose *pb.Pose) time.Duration { return pose.GetHeader().GetMediaTime().AsDuration() }
