// Package compose makes an English sentence of the signs and spelled words that were read (cues.go).
//
// A language model reads LiTFiC's five-part prompt (prompt.go), but it never writes freely. It only ranks the
// moves of a small grammar, in a beam search (search.go). evidence.go decides which items are fit to use and
// in which forms, order.go which may come next, and links.go which function words may stand between them.
// So whatever the model or its context may say, every other word traces to something that was read.
package compose
