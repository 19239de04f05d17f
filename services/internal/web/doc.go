// Package web serves the public routes: the page, WHEP, captions.vtt, events, and those for operations.
//
// routes.go lists them. A [Channel] (channel.go) takes what goes to air and hands it to each viewer, as the JSON
// of messages.go. The page is in page/, as plain HTML, CSS and ES modules.
package web
