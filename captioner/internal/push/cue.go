package push

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"signwire/captioner/subtitle"
	"signwire/captioner/whep"
	pb "signwire/proto/signwire/v1"
)

// cueMessage is the public cue object, with what a player needs besides.
type cueMessage struct {
	subtitle.CueObject
	Lines [][]subtitle.WordObject `json:"lines"`
	// The RTP timestamps of the frames on which it appears and leaves.
	RTPStart uint32 `json:"rtp_start"`
	RTPClear uint32 `json:"rtp_clear"`
	TraceID  string `json:"trace_id"`
	// Of a correction: the id of the first cue of the sentence that it mends.
	Corrects string `json:"corrects,omitempty"`
}

// Cue returns the message for a cue on air.
func Cue(origin subtitle.Origin, cue *pb.Cue) []byte {
	traced := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": cue.GetHeader().GetTraceparent()})
	message := cueMessage{
		CueObject: origin.Cue(subtitle.CueOf(cue)), Lines: [][]subtitle.WordObject{},
		RTPStart: whep.RTPTime(cue.GetShow().AsDuration()), RTPClear: whep.RTPTime(cue.GetClear().AsDuration()),
		TraceID: trace.SpanContextFromContext(traced).TraceID().String(), Corrects: cue.GetCorrects(),
	}
	for _, line := range cue.GetLines() {
		var words []subtitle.WordObject
		for _, word := range line.GetWords() {
			words = append(words, subtitle.WordObject{Text: word.GetText(), Confidence: subtitle.Rounded(word.GetConfidence()), Doubtful: word.GetDoubtful()})
		}
		message.Lines = append(message.Lines, words)
	}
	return subtitle.Encode(message)
}
