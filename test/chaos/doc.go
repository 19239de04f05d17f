// Package chaos is `make chaos`: tests that do harm to a running fleet, check what its viewers get, and time its recovery.
//
// chaos_test.go lists the faults, which are in replicas_test.go and outages_test.go. station_test.go runs the fleet, and
// trial_test.go has the steps of a fault. witness_test.go listens on the bus, audience_test.go and browser_test.go watch
// the channel, and report_test.go prints the table.
package chaos
