// Package nettest gives a test a network of two hosts, made of Linux network namespaces (host.go), and a router
// that forwards a port as NAT does (forward.go). It needs no privileges, and leaves the machine's own network alone.
package nettest
