// Package registry keeps the list of channels that a process works on.
//
// The list is what the process's own file or flags declare, under what the API has changed. Only the changes are
// in NATS, where every process follows them, so a file's secrets and paths never leave it and none can come from
// NATS. registry.go follows the list, store.go reads and writes it, and edit.go changes it for the API. temporary.go
// holds the channels of WHIP sessions. protection.go remembers viewer tokens, and secrets.go keeps the API's secrets
// from lying in NATS in the clear. scripts.go keeps its scripts beside the list.
package registry
