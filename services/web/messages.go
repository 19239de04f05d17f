package web

import (
	"encoding/json"
	"math"
	"slices"

	"signwire/captioner"
	"signwire/captioner/subtitle"
	"signwire/captioner/whep"
	"signwire/internal/pose"
	pb "signwire/proto/signwire/v1"
	"signwire/services/telemetry"
)

// cueMessage is the public cue object, with what a player needs besides.
type cueMessage struct {
	subtitle.CueObject
	Lines [][]wordMessage `json:"lines"`
	// The RTP timestamps of the frames on which it appears and leaves.
	RTPStart uint32 `json:"rtp_start"`
	RTPClear uint32 `json:"rtp_clear"`
	TraceID  string `json:"trace_id"`
}

type wordMessage struct {
	Text       string  `json:"text"`
	Confidence float64 `json:"confidence"`
	Doubtful   bool    `json:"doubtful"`
}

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

func cueMessageOf(origin subtitle.Origin, cue *pb.Cue) cueMessage {
	message := cueMessage{
		CueObject: origin.Cue(subtitle.CueOf(cue)), Lines: [][]wordMessage{},
		RTPStart: whep.RTPTime(cue.GetShow().AsDuration()), RTPClear: whep.RTPTime(cue.GetClear().AsDuration()),
		TraceID: telemetry.TraceID(cue.GetHeader()),
	}
	for _, line := range cue.GetLines() {
		var words []wordMessage
		for _, word := range line.GetWords() {
			words = append(words, wordMessage{word.GetText(), rounded(word.GetConfidence()), word.GetDoubtful()})
		}
		message.Lines = append(message.Lines, words)
	}
	return message
}

func poseMessageOf(seen *pb.Pose) poseMessage {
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
	return message
}

func person(p *pb.Person) personMessage {
	box := p.GetBox()
	return personMessage{p.GetId(), [4]float64{rounded(box.GetLeft()), rounded(box.GetTop()), rounded(box.GetRight()), rounded(box.GetBottom())}}
}

func points(values []float32) (points [][3]float64) {
	for point := range slices.Chunk(values, pose.Stride) {
		if len(point) == pose.Stride {
			points = append(points, [3]float64{rounded(point[0]), rounded(point[1]), rounded(point[3])})
		}
	}
	return points
}

// rounded keeps three decimals. JSON has no NaN or infinity.
func rounded(value float32) float64 {
	result := math.Round(float64(value)*1000) / 1000
	if math.IsNaN(result) || math.IsInf(result, 0) {
		return 0
	}
	return result
}

func encode(message any) []byte {
	data, _ := json.Marshal(message) // Messages hold only text and finite numbers.
	return data
}
