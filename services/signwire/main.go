// Command signwire puts live English captions on Auslan broadcasts.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"signwire/internal/secret"
	"signwire/services/command"
)

func main() {
	args := secret.TakeArgs()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(command.Main(ctx, args, os.Stdout, os.Stderr))
}
