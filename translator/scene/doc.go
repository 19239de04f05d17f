// Package scene turns backdrops into scene words: what is written on screen, and what the picture shows.
// It knows nothing of NATS or of the clock.
//
// A Watcher (watcher.go) decodes each backdrop (picture.go) and reads the text where it has changed (page.go).
// It keeps the lines that it has seen (sighting.go) for as long as their story lasts (story.go), and gives their
// content words (words.go). Now and then it picks a shot (shot.go) for the vision model, whose slow work
// the caller runs apart from the watcher (models.go).
package scene
