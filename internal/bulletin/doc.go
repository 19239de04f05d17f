// Package bulletin draws the test bulletin: a figure beside a headline, who fingerspells given words in the
// two-handed alphabet. It is a feed with a known answer that needs no footage.
//
// Words become hand poses (alphabet.go, on the hand of hand.go), then one pose for each frame (script.go). Each
// pose is drawn as shaded capsules (figure.go, canvas.go) over a picture that is drawn once (studio.go, head.go).
// Nothing but the figure's hands says what is spelled.
package bulletin
