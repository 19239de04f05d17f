// Package command is the signwire command line.
//
// root.go lists the commands, and each has a file of its own. flags.go holds the flags that several share.
package command
