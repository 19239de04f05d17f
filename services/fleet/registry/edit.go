package registry

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"signwire/services/settings"
)

// Every replica has stopped a channel this long after it was removed.
const clearUpAfter = 5 * time.Second

// Why an edit is refused. Any other error means that it cannot be made just now.
var (
	ErrNotFound = errors.New("there is no such channel")
	ErrInvalid  = errors.New("invalid")
	ErrConflict = errors.New("conflict")
)

// refusal is of a kind, and reads as its cause alone.
type refusal struct {
	error
	kind error
}

func (r refusal) Is(target error) bool { return target == r.kind }

// Put replaces all that the API has said of a channel, and reports whether the channel is new. A protected channel
// stays so unless the change gives an empty viewer token.
func (l *List) Put(ctx context.Context, name string, change settings.Change) (created bool, err error) {
	if change, err = l.hide(name, change); err != nil {
		return false, err
	}
	err = l.edit(ctx, name, func(list stored) error {
		if created = !l.exists(list, name); created {
			if err := l.checkRoom(list); err != nil {
				return err
			}
		}
		_, inFile := l.declaration(name)
		old := list[name]
		return l.set(list, name, entry{Change: settings.Change{}.Merge(change), Added: !inFile || old.Added, Lease: old.Lease})
	})
	if err == nil {
		l.log.Info("the API set a channel", "channel", name, "keys", strings.Join(change.Keys(), ","))
	}
	return created, err
}

// Patch changes some of a channel's settings.
func (l *List) Patch(ctx context.Context, name string, change settings.Change) error {
	change, err := l.hide(name, change)
	if err != nil {
		return err
	}
	// Going back to a file that has no token is asking for none.
	if base, _ := l.declaration(name); change.Undoes(tokenKey) && base.ViewerToken == "" {
		change = change.WithText(tokenKey, "")
	}
	err = l.edit(ctx, name, func(list stored) error {
		if !l.exists(list, name) {
			return ErrNotFound
		}
		e := list[name]
		e.Change = e.Change.Merge(change)
		return l.set(list, name, e)
	})
	if err == nil {
		l.log.Info("the API changed a channel", "channel", name, "keys", strings.Join(change.Keys(), ","))
	}
	return err
}

// Delete removes a channel, with the operator's hold, pin and words. Its record stays, as protected as it was.
func (l *List) Delete(ctx context.Context, name string) error {
	err := l.edit(ctx, name, func(list stored) error {
		if !l.exists(list, name) {
			return ErrNotFound
		}
		delete(list, name)
		if _, inFile := l.declaration(name); inFile {
			list[name] = entry{Removed: true}
		}
		return nil
	})
	if err == nil {
		l.log.Info("the API removed a channel", "channel", name)
		l.forget(ctx, name)
	}
	return err
}

// DeleteRecord removes all that has been recorded under a name, whether or not there is still such a channel.
func (l *List) DeleteRecord(ctx context.Context, name string) error {
	channel, err := l.bus.Channel(name)
	if err != nil {
		return refusal{err, ErrInvalid}
	}
	if err := channel.DeleteRecord(ctx); err != nil {
		return fmt.Errorf("the record is out of reach: %w", err)
	}
	l.log.Info("the API deleted a channel's record", "channel", name)
	return nil
}

func (l *List) edit(ctx context.Context, name string, edit func(stored) error) error {
	if err := l.checkName(name); err != nil {
		return err
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.exchange(ctx, edit)
}

func (l *List) checkName(name string) error {
	if err := settings.CheckName(name); err != nil {
		return refusal{err, ErrInvalid}
	}
	if !l.worksOn(name) {
		return refusal{fmt.Errorf("this process works only on the channel %s: start it without --channel", l.declared.Only), ErrConflict}
	}
	return nil
}

func (l *List) checkRoom(list stored) error {
	if len(l.names(list)) >= settings.MostChannels {
		return refusal{fmt.Errorf("there are already %d channels, which is the limit", settings.MostChannels), ErrConflict}
	}
	return nil
}

func (l *List) set(list stored, name string, e entry) error {
	channel, err := l.resolve(name, e)
	if err == nil {
		err = channel.Check()
	}
	_, inFile := l.declaration(name)
	switch _, hasSource := e.Change[sourceKey]; {
	case err != nil:
		return refusal{err, ErrInvalid}
	case e.temporary() && hasSource:
		return refusal{errors.New("a WHIP session feeds this channel, so it can have no other source"), ErrConflict}
	case !e.temporary() && !inFile && !hasSource:
		return refusal{errors.New("a channel needs a source: an rtsp:// or rtsps:// address"), ErrInvalid}
	}
	list[name] = e
	return nil
}

// forget keeps a later channel of the same name from starting held or pinned.
func (l *List) forget(ctx context.Context, name string) {
	channel, err := l.bus.Channel(name)
	if err == nil {
		err = channel.ForgetSettings(ctx)
	}
	if err != nil {
		l.log.Warn("a removed channel's hold, pin and words are still stored", "channel", name, "error", err)
	}
}

// clearUp drops what the stages of removed channels left for their successors. The caller holds the mutex.
func (l *List) clearUp(ctx context.Context, now time.Time) {
	for name, at := range l.removed {
		channel, err := l.bus.Channel(name)
		if err != nil || l.exists(l.known, name) || now.Sub(at) > clearUpAfter && channel.ForgetState(ctx) == nil {
			delete(l.removed, name)
		}
	}
}
