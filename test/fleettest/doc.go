// Package fleettest runs signwire as a station would, for tests: separate processes (process.go) against three NATS
// servers (cluster.go), on a light feed with a known answer (feed.go), with viewers (viewer.go).
//
// A test package that uses it calls [Main] from its TestMain.
package fleettest
