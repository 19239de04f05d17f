// Package dictionary stores the signs that a broadcaster teaches.
//
// A dictionary is a folder (folder.go) with one file for each clip (example.go). The files hold poses and no
// embeddings, so they outlive any encoder. Each appears whole or not at all and is never changed, so commands and
// running channels share a folder without a lock. gloss.go says what a gloss can be, and clips.go reads glosses
// from the names of files and folders.
package dictionary
