// Setup gets what signwire needs beside Go and a C compiler. The Makefile runs it from the checkout's root.
//
// Each thing is made once, in the user's cache (cache.go), from pinned packages (pins.go, train/requirements) that uv
// (python.go), a conda client (tools.go), npm (browser.go) or the system's package manager (system.go) fetches, and from
// models that the Hugging Face hub's client downloads (hub.go). convert.go turns those into what signwire loads,
// assets.go lays out lib/signwire from the cache, and bundle.go installs and packs it. It imports the standard library
// alone, so that it starts before any module has been downloaded.
package main
