// Package soak holds the long runs of `make soak`, and the benchmarks behind docs/benchmarks.md.
//
// Both runs play a programme with a known answer (programme_test.go) to one viewer who stays (witness_test.go) and
// many who come and go (visitors_test.go), and judge what they measured in a ledger (ledger_test.go). live_test.go
// does so in real time, and speed_test.go as fast as it can, with a stand-in for the tracker (understudy_test.go).
// Without their flags they are skipped.
package soak
