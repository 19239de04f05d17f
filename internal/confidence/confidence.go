// Package confidence holds the two figures that give every confidence its meaning. The models are calibrated to them,
// and train/signwire_train/showable.py repeats the first for the trainer.
package confidence

const (
	// Showable is the confidence from which a word is more likely right than wrong, and so good enough to show.
	// It is the default threshold of a channel or a file, and the lowest that one can have.
	Showable = 0.5
	// Sure is the confidence from which a word that is shown is no longer marked as doubtful.
	Sure = 0.75
)
