// Package tracker finds the signer in a picture and follows their body, hands and face.
//
// Frames go in, and poses and backdrops come out (tracker.go). For each frame it
//   - measures what moved, and notices cuts (motion.go);
//   - looks for new faces in part of the picture (face_search.go, faces.go), and follows everyone's body (people.go, body.go);
//   - follows the hands of the signer and of those who might be (attention.go, hands.go, palms.go, hand_pair.go);
//   - scores how much each person's motion looks like signing (signing.go);
//   - checks in the pixels that the hands move by themselves and are well enough lit (legibility.go, patch.go, camera.go);
//   - chooses the signer, holding poses back while that is in doubt (chooser.go).
package tracker
