// Command signwire puts live English captions on Auslan broadcasts.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"signwire/services/command"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(command.Main(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
