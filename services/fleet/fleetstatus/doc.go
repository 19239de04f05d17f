// Package fleetstatus lets any captioner speak for the whole fleet.
//
// Every process answers a captioner's roll call with its name and its clock, and on request with its figures of the
// last minute (poller.go). fleet.go adds those up into what signwire status prints.
package fleetstatus
