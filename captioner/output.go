package captioner

import pb "signwire/proto/signwire/v1"

// Output is one way in which a channel leaves signwire, such as WebRTC or server-sent events. Each kind has a
// subpackage. It is attached to a [Programme], and so gets only what has passed the delay and the gate.
type Output interface {
	// Air takes the next item, and ignores one of a kind that the output does not carry. Calls come one at a time,
	// in order. Air must not block, change the item, or call the programme.
	Air(Item)
	// Close ends the output's connections, and waits for them.
	Close()
}

// Item is one thing that goes to air. One of its pointers is set.
type Item struct {
	// It comes only while the channel's video is in [Demand], and starts with the frames since the last keyframe.
	// After a loss, the next frame is a keyframe.
	Video *pb.Video
	Audio *pb.Audio
	// A loss shows as a gap in its sequence.
	Original *pb.Original
	// A later cue with the same id replaces it, and one without text takes it off the screen.
	Cue *pb.Cue
	// The cue has left the screen already, and is only for a viewer who asks for what they missed.
	History bool
	Status  *Status

	Pose *pb.Pose
	// Word is a sign or a finished spelling. Letters is a word that is still being spelled, whose text is its letters,
	// less any that would make a swear word.
	Word, Letters *pb.Word
	// It may repeat the last one. It has no words once they have all gone.
	Scene *pb.Scene
}

// Status is what viewers are told of a channel besides its captions.
type Status struct {
	Notice Notice
	// The names of what the captions have to do without.
	Degraded   []string
	TestSignal bool
}
