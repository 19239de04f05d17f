// Package pipeline declares the stages. The command, the live process, statuses, metrics, traces and pages all take
// their list from here.
package pipeline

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
	// Spotter is the translator's work on each pose, which is nearly all the sign spotter's.
	Spotter = "spotter"
	// Composer is the language model's work on a sentence.
	Composer = "composer"
)
