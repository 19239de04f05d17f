// Package pace decides which frames the tracker reads when it cannot read them all. It is pure: time is passed in.
package pace
