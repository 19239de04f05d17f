// Package web serves the routes: the pages, WHEP and WHIP, events, the record, the API, and those for operations.
//
// routes.go gathers them, behind the tokens of access.go and the limits of limits.go. A [Site] (site.go) holds the
// channels that are on air. A [Channel] (channel.go) takes what goes to air and hands it to each viewer, as the JSON
// of messages.go, and desk.go does the same for the console. The pages are in page/, as plain HTML, CSS and ES modules.
package web
