// Package wheptest is a WHEP viewer for tests and benchmarks. It uses loopback alone.
package wheptest
