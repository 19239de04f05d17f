// Package layout tests that the folders import one another only as the architecture allows.
package layout
