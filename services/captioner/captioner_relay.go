package captioner

import (
	"context"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/stage"
	"signwire/services/web"
)

const (
	// Over ten seconds of steady signing.
	airingQueue = 256
	// A recap that was asked for comes within a step of the gate, unless it or the request was lost.
	recapPatience = 250 * time.Millisecond
)

// replica is what every captioner has of a channel, whether or not it holds the lease.
type replica struct {
	wiring  stage.Wiring
	air     *web.Channel
	line    *delayLine
	notices *noticing
	started time.Time
}

// relay airs what the holder of the lease sends. After a loss or a change of holder it airs no cue until it has had
// a recap, so that cues stay in order and none is left on screen that was taken off.
func (r *replica) relay(ctx context.Context, airings <-chan bus.Delivery[*pb.Airing]) {
	requests := r.wiring.Bus.Publisher(bus.Recap)
	var inStepWith *pb.Header
	var askedAt time.Time
	for {
		select {
		case delivery := <-airings:
			header := delivery.Message.GetHeader()
			follows := inStepWith != nil && header.GetLease() == inStepWith.GetLease() && header.GetSequence() == inStepWith.GetSequence()+1
			if inStepWith = header; !follows && delivery.Message.GetRecap() == nil {
				inStepWith = nil
				if time.Since(askedAt) >= recapPatience {
					askedAt = time.Now()
					requests.Publish(&pb.RecapRequest{Header: &pb.Header{}})
				}
			}
			r.tellViewers(delivery, inStepWith != nil)
			r.tellOperators(delivery.Message)
		case <-ctx.Done():
			return
		}
	}
}

func (r *replica) tellViewers(delivery bus.Delivery[*pb.Airing], inStep bool) {
	airing := delivery.Message
	onAir, recap := airing.GetOnAir(), airing.GetRecap()
	for _, cue := range onAir.GetCues() {
		r.air.Latency.Sent(cue, delivery.Received, r.air.Now())
		if inStep && recap == nil {
			r.air.Cue(cue)
		}
	}
	if recap != nil {
		r.air.Recap(recap, stage.MediaTime(airing))
	}
	airReadings(r.air.Outlet, onAir)
	r.notices.aired(airing, inStep)
}

// tellOperators answers commands last, so that viewers have what follows from them by then.
func (r *replica) tellOperators(airing *pb.Airing) {
	preview, desk := airing.GetPreview(), r.air.Desk
	for _, cue := range preview.GetCues() {
		r.air.Preview.Cue(cue)
	}
	for _, word := range preview.GetLetters() {
		r.air.Preview.Letters(word)
	}
	for _, word := range preview.GetWords() {
		desk.Word(word)
	}
	for _, scene := range preview.GetScenes() {
		desk.Scene(scene)
	}
	if airing.GetRecap() != nil {
		desk.Recap(airing.GetSentences())
	} else {
		for _, sentence := range airing.GetSentences() {
			desk.Sentence(sentence)
		}
	}
	for _, action := range airing.GetAnswers() {
		desk.Answer(action)
	}
}

func airReadings(outlet *web.Outlet, readings *pb.Readings) {
	for _, word := range readings.GetLetters() {
		outlet.Letters(word)
	}
	for _, word := range readings.GetWords() {
		outlet.Word(word)
	}
	for _, scene := range readings.GetScenes() {
		outlet.Scene(scene)
	}
}

// showPoses keeps poses with this replica's own picture. Only the delay governs them, so they need no lease.
func (r *replica) showPoses(ctx context.Context, poses <-chan bus.Delivery[*pb.Pose]) {
	var waiting captioner.PoseQueue
	ticker := time.NewTicker(gateInterval)
	defer ticker.Stop()
	for {
		select {
		case delivery := <-poses:
			r.notices.passed(delivery.Message.GetHeader().GetStamps())
			r.air.Preview.Pose(delivery.Message)
			waiting.Add(delivery.Message)
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		clock, _ := r.line.clock(time.Now())
		for _, pose := range waiting.Due(r.air.Policy(), clock) {
			r.air.Pose(pose)
			r.notices.note(func(time.Time) { r.notices.onAir.Pose(pose) })
		}
	}
}
