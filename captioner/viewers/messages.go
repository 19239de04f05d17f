package viewers

import (
	"slices"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/captioner/whep"
	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
)

type statusMessage struct {
	Type       string           `json:"type"`
	Notice     captioner.Notice `json:"notice"`
	TestSignal bool             `json:"test_signal"`
	// What the captions have to do without.
	Degraded []string `json:"degraded,omitempty"`
}

type poseMessage struct {
	Type   string          `json:"type"`
	RTP    uint32          `json:"rtp"`
	Signer *personMessage  `json:"signer,omitempty"`
	Others []personMessage `json:"others,omitempty"`
	// Each point is x, y and confidence.
	Body      [][3]float64 `json:"body,omitempty"`
	LeftHand  [][3]float64 `json:"left_hand,omitempty"`
	RightHand [][3]float64 `json:"right_hand,omitempty"`
	Face      [][3]float64 `json:"face,omitempty"`
}

type personMessage struct {
	ID  uint32     `json:"id"`
	Box [4]float64 `json:"box"`
}

type lettersMessage struct {
	Type    string `json:"type"`
	RTP     uint32 `json:"rtp"`
	Letters string `json:"letters"`
}

func lettersMessageOf(word *pb.Word) []byte {
	return subtitle.Encode(lettersMessage{Type: "letters", RTP: whep.RTPTime(word.GetSpelling().GetEnd().AsDuration()), Letters: word.GetText()})
}

func poseMessageOf(seen *pb.Pose) []byte {
	message := poseMessage{
		Type: "pose", RTP: whep.RTPTime(seen.GetHeader().GetMediaTime().AsDuration()),
		Body: points(seen.GetBody()), LeftHand: points(seen.GetLeftHand()), RightHand: points(seen.GetRightHand()), Face: points(seen.GetFace()),
	}
	if seen.GetSigner() != nil {
		message.Signer = new(person(seen.GetSigner()))
	}
	for _, other := range seen.GetOthers() {
		message.Others = append(message.Others, person(other))
	}
	return subtitle.Encode(message)
}

func person(p *pb.Person) personMessage {
	box := p.GetBox()
	return personMessage{p.GetId(), [4]float64{subtitle.Rounded(box.GetLeft()), subtitle.Rounded(box.GetTop()), subtitle.Rounded(box.GetRight()), subtitle.Rounded(box.GetBottom())}}
}

func points(values []float32) (points [][3]float64) {
	for point := range slices.Chunk(values, pose.Stride) {
		if len(point) == pose.Stride {
			points = append(points, [3]float64{subtitle.Rounded(point[0]), subtitle.Rounded(point[1]), subtitle.Rounded(point[3])})
		}
	}
	return points
}
