// Package bustest gives tests real NATS on loopback: a server, a cluster of three, and a link to either that can freeze.
package bustest
