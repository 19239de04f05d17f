// Package pace decides which frames the tracker reads when it cannot read them all (pacer.go), and what other work
// gives way before it comes to that (pressure.go). It is pure: time is passed in.
package pace
