// Package fleettest runs signwire as a station would, for tests: as separate processes (programs.go, service.go), if
// need be against three NATS servers (cluster.go), on light footage with a known answer (footage.go, feed.go).
// Its viewers (viewer.go) keep the objects that they are sent (objects.go), and metrics.go reads what a process counts.
//
// A test package that uses it calls [Main] from its TestMain.
package fleettest
