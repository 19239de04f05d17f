package captioner

import (
	"context"
	"time"

	"signwire/captioner"
	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
	"signwire/services/captioner/channel"
	"signwire/services/stage"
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
	air     *channel.Channel
	line    *delayLine
	notices *notifier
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
			inStepWith = header
			if !follows && delivery.Message.GetRecap() == nil {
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
	onAir, recap, now := airing.GetOnAir(), airing.GetRecap(), time.Now()
	for _, cue := range onAir.GetCues() {
		r.air.Latency.Sent(cue, delivery.Received, r.air.OnAir.Picture())
		if inStep && recap == nil {
			r.air.OnAir.Air(captioner.Item{Cue: cue}, now)
		}
	}
	if recap != nil {
		r.air.OnAir.Recap(recap, stage.MediaTime(airing), now)
	}
	for _, word := range onAir.GetLetters() {
		r.air.OnAir.Air(captioner.Item{Letters: word}, now)
	}
	for _, word := range onAir.GetWords() {
		r.air.OnAir.Air(captioner.Item{Word: word}, now)
	}
	for _, scene := range onAir.GetScenes() {
		r.air.OnAir.Air(captioner.Item{Scene: scene}, now)
	}
	r.notices.aired(airing, inStep)
}

// tellOperators answers commands last, so that viewers have what follows from them by then.
func (r *replica) tellOperators(airing *pb.Airing) {
	preview, desk := airing.GetPreview(), r.air.Desk
	for _, cue := range preview.GetCues() {
		r.air.Preview.Air(captioner.Item{Cue: cue}, time.Now())
	}
	for _, word := range preview.GetLetters() {
		r.air.Preview.Air(captioner.Item{Letters: word}, time.Now())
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

// showPoses keeps poses with this replica's own picture. Only the delay governs them, so they need no lease.
func (r *replica) showPoses(ctx context.Context, poses <-chan bus.Delivery[*pb.Pose]) {
	var waiting captioner.PoseQueue
	ticker := time.NewTicker(gateInterval)
	defer ticker.Stop()
	for {
		select {
		case delivery := <-poses:
			r.notices.passed(delivery.Message.GetHeader().GetStamps())
			r.air.Preview.Air(captioner.Item{Pose: delivery.Message}, time.Now())
			waiting.Add(delivery.Message)
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		clock, _ := r.line.clock(time.Now())
		for _, pose := range waiting.Due(r.air.Policy(), clock) {
			r.air.OnAir.Air(captioner.Item{Pose: pose}, time.Now())
			r.notices.note(func(time.Time) { r.notices.onAir.Pose(pose) })
		}
	}
}
