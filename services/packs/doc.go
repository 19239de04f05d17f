// Package packs finds model packs on disk, and keeps the ones that channels are using loaded.
//
// pack.go says which models a folder holds. cache.go shares a loaded model among channels, and keeps a channel on the
// model that it has when the next cannot be loaded.
package packs
