// Package bulletin draws the test bulletin: a figure who signs and fingerspells given sentences, beside a headline
// and a name strap. It is a feed with a known answer that needs no footage.
//
// A script (script.go) becomes one pose for each frame (performer.go), from letters that are posed by joint angles
// (alphabet.go) and signs that are averaged over real signers (signs.go), both on the hand of hand.go. Each pose is
// drawn as shaded capsules (figure.go, canvas.go) over a picture that is drawn once (studio.go, head.go), of which
// only the text changes with the story (panel.go). letters.go draws the same figure as a chart of the alphabet.
//
// The hand model reads a letter best when its curled fingers show and the other hand does not lie behind them. After a
// change to a pose, draw a bulletin and look at it through `signwire caption --overlay`. To change the signs, edit the
// list in train/signwire_train/bulletin and run that module, which writes signs.txt.
package bulletin
