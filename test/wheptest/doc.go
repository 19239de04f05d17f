// Package wheptest has WHEP viewers and a WHIP camera for tests and benchmarks. They use loopback alone.
package wheptest
