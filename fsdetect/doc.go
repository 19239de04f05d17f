// Package fsdetect finds and reads two-handed fingerspelling in a stream of poses.
//
// Poses go in, and readings with partial and final spellings come out (reader.go). The hands are put on the
// model's frame rate (resample.go), and the model (model.go) tags each frame as beginning, inside or outside a
// spelling and gives its letter probabilities. Tags become spans (spans.go), and a span becomes a spelling
// (spelling.go) by CTC decoding (holds.go, ctc.go, lattice.go). No word list or language model takes part:
// a final spelling carries its frames (pooling.go), and the translator scores words against those.
package fsdetect
