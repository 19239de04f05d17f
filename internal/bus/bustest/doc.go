// Package bustest gives tests a real NATS server on loopback.
package bustest
