// Package web is the routes and the pages: WHEP and WHIP, HLS, events, the record, the desk, the API, and those for operations.
//
// routes.go gathers them, behind the tokens of access.go and the limits of limits.go. A [Site] (site.go) lists the
// channels that this process airs. Their state is the captioner's, and the routes only read requests and write
// responses. The pages are in page/, as plain HTML, CSS and ES modules.
package web
