// Package command is the signwire command line.
//
// root.go lists the commands, and each has a file of its own. A flag that only sets how one command works is a
// field of that command. The flags of settings are declared in package settings, and flags.go gives them to the commands
// that take them.
package command
