package command

import (
	"context"
	"fmt"
	"sync"
	"time"

	"signwire/internal/video"
	pb "signwire/proto/signwire/v1"
	"signwire/tracker"
)

// sighting sums up what the tracker saw during a probe.
type sighting struct {
	poses, withSigner, withHands, maxPeople int
	// The last pose that had a signer.
	last *pb.Pose
}

func (s *sighting) add(poses []*pb.Pose) {
	for _, pose := range poses {
		s.poses, s.maxPeople = s.poses+1, max(s.maxPeople, len(pose.GetOthers()))
		if pose.GetSigner() == nil {
			continue
		}
		s.withSigner, s.last = s.withSigner+1, pose
		if len(pose.GetLeftHand()) > 0 && len(pose.GetRightHand()) > 0 {
			s.withHands++
		}
	}
}

func (s sighting) String() string {
	switch {
	case s.last != nil:
		box := s.last.GetSigner().GetBox()
		return fmt.Sprintf("seen in %d%% of frames, at %.2f,%.2f,%.2f,%.2f, with both hands in %d%% of those",
			100*s.withSigner/s.poses, box.GetLeft(), box.GetTop(), box.GetRight(), box.GetBottom(), 100*s.withHands/s.withSigner)
	case s.maxPeople > 0:
		return fmt.Sprintf("not seen: nobody signed, of %d in the picture; watch for longer with --for, or check --region", s.maxPeople)
	}
	return "not seen: nobody is in the picture"
}

// lookForSigner tracks every frame, however long that takes, so that a busy machine gives the same answer.
func (c *probeCommand) lookForSigner(ctx context.Context, console *console, frames []*pb.Video) (seen sighting, err error) {
	runtime, err := c.ProvideRuntime(console)
	if err != nil {
		return seen, err
	}
	models, err := tracker.LoadModels(runtime)
	if err != nil {
		return seen, err
	}
	decoder, err := video.NewDecoder(ctx)
	if err != nil {
		return seen, err
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	defer decoder.Close()
	writing.Go(func() {
		defer decoder.End()
		for _, frame := range frames {
			if decoder.Write(frame.GetData(), timeOf(frame)) != nil {
				return // Next says why.
			}
		}
	})

	follower := tracker.New(models, tracker.Options{Region: console.settings.Main.Region.Box()})
	err = trackFrames(follower, decoder.Next, func(_ time.Duration, result tracker.Result) error {
		seen.add(result.Poses)
		return nil
	})
	return seen, err
}
