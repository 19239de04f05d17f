// Package layout tests that the folders import one another only as the architecture allows, and that links to the
// manual lead somewhere.
package layout
