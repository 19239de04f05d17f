// Package registry keeps the list of channels that a process works on.
//
// The list is what the process's own file or flags declare, under what the API has changed. Only the changes are
// in NATS, where every process follows them, so a file's secrets and paths never leave it and none can come from
// NATS. list.go follows the store, edit.go changes it, and temporary.go holds the channels of WHIP sessions.
// protection.go remembers viewer tokens, and secrets.go keeps what the API is told from lying in NATS in the clear.
package registry
