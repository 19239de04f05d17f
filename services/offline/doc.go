// Package offline captions video files with the same stages as a live channel, in one process and without a
// bus. It drops nothing: each stage waits for the one before it.
//
// models.go loads what the files share, flow.go runs the stages of one file side by side, stages.go joins the later
// ones, batch.go runs several files at once and keeps their order, and output.go writes the result. collect.go returns
// the cues instead, for scoring. replay.go starts from poses, for training.
package offline
