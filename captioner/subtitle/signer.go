package subtitle

import (
	"time"

	pb "signwire/proto/signwire/v1"
)

// Half the promised second, so that the promise holds at low frame rates too.
const signerInterval = 500 * time.Millisecond

// SignerSampler thins a stream of poses to signer objects: one when a signer appears or changes,
// then two a second.
type SignerSampler struct {
	Origin Origin

	person uint32
	due    time.Duration
}

// Sample returns the object for a pose, if one is due. It describes that one frame.
func (s *SignerSampler) Sample(pose *pb.Pose) (SignerObject, bool) {
	signer, at := pose.GetSigner(), pose.GetHeader().GetMediaTime().AsDuration()
	if signer == nil {
		s.person = 0
		return SignerObject{}, false
	}
	// A time before the last object's is by a clock that has started again.
	if signer.GetId() == s.person && at < s.due && at >= s.due-signerInterval {
		return SignerObject{}, false
	}
	s.person, s.due = signer.GetId(), at+signerInterval
	box := signer.GetBox()
	// The tracker has chosen this person, which is good enough to show even while they rest.
	confidence := (1 + signer.GetSigning()) / 2
	return SignerObject{
		Span:   s.Origin.span("signer", at, at, confidence),
		Box:    [4]float64{fraction(box.GetLeft()), fraction(box.GetTop()), fraction(box.GetRight()), fraction(box.GetBottom())},
		Person: signer.GetId(),
	}, true
}
