package command

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"signwire/services/live"
	"signwire/services/settings"
)

// reloader reads the config file again at each SIGHUP.
type reloader struct {
	flags liveFlags
	out   *console
	// first is what the file, the flags and the variables said at the start, without the command line's channel.
	first live.Config
}

// follow gives all the declared channels after each good reading, until ctx is done. running is what the process
// starts with. Without a file SIGHUP keeps its usual meaning, so that closing the terminal ends the process.
func (r reloader) follow(ctx context.Context, running live.Config) <-chan []settings.Channel {
	if r.flags.Config == "" {
		return nil
	}
	fromFlags := running.Channels[len(r.first.Channels):]
	signals, reloads := make(chan os.Signal, 1), make(chan []settings.Channel)
	signal.Notify(signals, syscall.SIGHUP)
	go func() {
		for {
			select {
			case <-signals:
			case <-ctx.Done():
				return
			}
			channels, err := r.read(fromFlags)
			if err != nil {
				r.out.log.Error("the config file was not reloaded, and the settings stay as they were", "error", err)
				continue
			}
			select {
			case reloads <- channels:
			case <-ctx.Done():
			}
		}
	}()
	return reloads
}

func (r reloader) read(fromFlags []settings.Channel) ([]settings.Channel, error) {
	next, err := r.flags.config(r.out, r.first.Stages...)
	if err != nil {
		return nil, err
	}
	for _, channel := range fromFlags {
		if declares(next, channel.Name) {
			return nil, fmt.Errorf("%s has a channel called %s, which is the name of the command line's", r.flags.Config, channel.Name)
		}
	}
	if keys := next.KeysThatDiffer(r.first.Process); len(keys) > 0 {
		r.out.log.Warn("only channels are reloaded: these keys take effect at the next start", "keys", strings.Join(keys, ","))
	}
	return slices.Concat(next.Channels, fromFlags), nil
}
