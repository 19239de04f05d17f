// Package browsertest starts real browsers for tests.
package browsertest
