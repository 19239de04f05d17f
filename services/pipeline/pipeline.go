// Package pipeline declares the stages, once. The command, the live process, statuses, notices, metrics, traces and
// pages all take their list from [Stages].
package pipeline

import (
	"slices"

	"signwire/internal/bus"
	pb "signwire/proto/signwire/v1"
)

// The stages' names, in commands, statuses, metrics and traces.
const (
	Ingest     = "ingest"
	Tracker    = "tracker"
	Fsdetect   = "fsdetect"
	Scene      = "scene"
	Translator = "translator"
	Captioner  = "captioner"
)

// The parts of stages that are timed under names of their own.
const (
	// Decoder is the tracker's ffmpeg.
	Decoder = "decoder"
	// Description is the scene's vision model.
	Description = "description"
	// Spotter is the translator's work on each pose, which is nearly all the sign spotter's.
	Spotter = "spotter"
	// Composer is the language model's work on a sentence.
	Composer = "composer"
	// Writer takes the composer's place for a sentence that is not composed.
	Writer = "writer"
	// Desk stamps a cue that did not air as its sentence came. Its waiting is on purpose: for the picture, or for an operator.
	Desk = "desk"
	// Record is the storing of a cue.
	Record = "record"
	// Outlet is a captioner replica that hands a cue to its viewers.
	Outlet = "outlet"
)

// Stage is what the rest of the program needs to know of one stage.
type Stage struct {
	Name string
	// Its main kind of message.
	Gives bus.Kind
	// Its parts that are timed, in order.
	Parts []string
	// What viewers lose while it is down. With none, they lose all captions.
	Abilities []pb.Ability
	// A channel can be set to run without it.
	Optional bool
	// It carries the picture, so a replica takes a channel even while the lease cannot be stored.
	Vital bool
	// It finishes the work under way before it hands a channel over.
	Finishes bool
	// It runs models from the channel's pack.
	UsesPack bool
}

// Stages returns every stage, in the order in which signing passes through them.
func Stages() []Stage {
	return []Stage{
		{Name: Ingest, Gives: bus.Video, Parts: []string{Ingest}, Vital: true},
		{Name: Tracker, Gives: bus.Pose, Parts: []string{Decoder, Tracker}, Finishes: true},
		{
			Name: Fsdetect, Gives: bus.Spelling, Parts: []string{Fsdetect}, Finishes: true, UsesPack: true,
			Abilities: []pb.Ability{pb.Ability_ABILITY_FINGERSPELLING},
		},
		{
			Name: Scene, Gives: bus.Scene, Parts: []string{Scene, Description}, Optional: true,
			Abilities: []pb.Ability{pb.Ability_ABILITY_TEXT, pb.Ability_ABILITY_DESCRIPTIONS},
		},
		{Name: Translator, Gives: bus.Sentence, Parts: []string{Spotter, Translator, Composer, Writer}, Finishes: true, UsesPack: true},
		{Name: Captioner, Gives: bus.Cue, Parts: []string{Captioner, Desk, Record, Outlet}, Finishes: true},
	}
}

// Names returns the names of [Stages].
func Names() (names []string) {
	for _, stage := range Stages() {
		names = append(names, stage.Name)
	}
	return names
}

// Find returns the stage that has a name, or a part of that name. For any other name it returns a stage with that name
// and nothing else, since stamps come from other processes.
func Find(name string) Stage {
	for _, stage := range Stages() {
		if slices.Contains(stage.Parts, name) {
			return stage
		}
	}
	return Stage{Name: name}
}
