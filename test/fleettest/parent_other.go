//go:build !linux

package fleettest

import "syscall"

// Only Linux can tie a process to its parent.
func diesWithParent() *syscall.SysProcAttr { return nil }
