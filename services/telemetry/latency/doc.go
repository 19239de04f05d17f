// Package latency follows each cue of a channel from its frame to the viewers' screens, and says where the time went.
//
// The captioner that makes a cue completes its header (making.go). Every replica remembers the cues that it sends
// (recorder.go), takes its players' reports (reports.go), and shares them with the other replicas (screens.go). The maker
// alone counts, logs and exports a cue (account.go). lookup.go answers the console, from memory or from the record.
package latency
