// Package stage holds what the services of all stages share.
//
// A [Service] (service.go) says how a stage starts on a channel. It runs that channel
// until its context is done. A fault of the feed, a model or NATS never ends it: the fault
// shows in the stage's status (status.go, progress.go), and the stage carries on when it can (await.go).
// intake.go checks messages before a core takes them, and video.go gives frames that can always be decoded.
// recent.go keeps the last messages for the next owner of a later stage, and shed.go says when to give way to the tracker.
package stage
