package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"signwire/services/settings"
)

// Every replica has stopped a channel this long after it was removed.
const cleanUpAfter = 5 * time.Second

// Why an edit is refused. Any other error means that it cannot be made just now.
var (
	ErrNotFound = errors.New("there is no such channel")
	ErrNoOutput = errors.New("the channel has no such output")
	ErrInvalid  = errors.New("invalid")
	ErrConflict = errors.New("conflict")
)

// refusal is of a kind, and reads as its cause alone.
type refusal struct {
	error
	kind error
}

func (e refusal) Is(target error) bool { return target == e.kind }

// Put replaces all that the API has said of a channel, and reports whether the channel is new. A protected channel
// stays so unless the change gives an empty viewer token.
func (r *Registry) Put(ctx context.Context, name string, change settings.Change) (created bool, err error) {
	err = r.editWith(ctx, name, change, func(list stored, change settings.Change) error {
		created = !r.exists(list, name)
		if created {
			if err := r.checkRoom(list); err != nil {
				return err
			}
		}
		_, inFile := r.declaration(name)
		old := list[name]
		return r.set(list, name, entry{Change: settings.Change{}.Merge(change), Added: !inFile || old.Added, Lease: old.Lease})
	})
	if err == nil {
		r.log.Info("the API set a channel", "channel", name, "keys", strings.Join(change.Keys(), ","))
	}
	return created, err
}

// Patch changes some of a channel's settings.
func (r *Registry) Patch(ctx context.Context, name string, change settings.Change) error {
	err := r.editWith(ctx, name, change, func(list stored, change settings.Change) error {
		if !r.exists(list, name) {
			return ErrNotFound
		}
		// Going back to a file that has no token is asking for none.
		if base, _ := r.declaration(name); change.Undoes(tokenKey) && base.ViewerToken == "" {
			change = change.With(tokenKey, "")
		}
		e := list[name]
		e.Change = e.Change.Merge(change)
		return r.set(list, name, e)
	})
	if err == nil {
		r.log.Info("the API changed a channel", "channel", name, "keys", strings.Join(change.Keys(), ","))
	}
	return err
}

// EditOutputs sets a channel's outputs to what edit makes of those that it has, whether the file or the API gave them.
// edit is called again if another process has changed the list meanwhile.
func (r *Registry) EditOutputs(ctx context.Context, name string, edit func([]string) ([]string, error)) error {
	err := r.edit(ctx, name, func(list stored) error {
		if !r.exists(list, name) {
			return ErrNotFound
		}
		e := list[name]
		channel, err := r.resolve(name, e)
		if err := cmp.Or(err, channel.SecretErrs[outputsKey]); err != nil {
			return refusal{fmt.Errorf("the channel's outputs cannot be read: %w", err), ErrConflict}
		}
		outputs, err := edit(append([]string{}, channel.Outputs...))
		if err != nil {
			return err
		}
		change, err := r.hideSecrets(name, settings.Change{}.With(outputsKey, outputs))
		if err != nil {
			return err
		}
		e.Change = e.Change.Merge(change)
		return r.set(list, name, e)
	})
	if err == nil {
		r.log.Info("the API changed a channel", "channel", name, "keys", outputsKey)
	}
	return err
}

// Delete removes a channel, with the operator's hold, pin and words. Its record stays, as protected as it was.
func (r *Registry) Delete(ctx context.Context, name string) error {
	err := r.edit(ctx, name, func(list stored) error {
		if !r.exists(list, name) {
			return ErrNotFound
		}
		delete(list, name)
		if _, inFile := r.declaration(name); inFile {
			list[name] = entry{Removed: true}
		}
		return nil
	})
	if err == nil {
		r.log.Info("the API removed a channel", "channel", name)
		r.forget(ctx, name)
	}
	return err
}

// DeleteRecord removes all that has been recorded under a name, whether or not there is still such a channel.
func (r *Registry) DeleteRecord(ctx context.Context, name string) error {
	channel, err := r.bus.Channel(name)
	if err != nil {
		return refusal{err, ErrInvalid}
	}
	if err := channel.DeleteRecord(ctx); err != nil {
		return fmt.Errorf("the record is out of reach: %w", err)
	}
	r.log.Info("the API deleted a channel's record", "channel", name)
	return nil
}

func (r *Registry) edit(ctx context.Context, name string, edit func(stored) error) error {
	if err := r.checkName(name); err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var script string
	err := r.exchange(ctx, func(list stored) error {
		script = scriptID(list[name].Change)
		return edit(list)
	})
	if err == nil && script != scriptID(r.known[name].Change) {
		r.deleteScript(ctx, script)
	}
	return err
}

// editWith gives an edit a change from the API in the form that the list holds.
func (r *Registry) editWith(ctx context.Context, name string, change settings.Change, edit func(stored, settings.Change) error) error {
	change, err := r.hideSecrets(name, change)
	if err != nil {
		return err
	}
	change, err = r.storeScript(ctx, change)
	if err != nil {
		return err
	}
	err = r.edit(ctx, name, func(list stored) error { return edit(list, change) })
	// After any other error, the list may have been stored all the same.
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrInvalid) || errors.Is(err, ErrConflict) {
		r.deleteScript(ctx, scriptID(change))
	}
	return err
}

func (r *Registry) checkName(name string) error {
	if err := settings.CheckName(name); err != nil {
		return refusal{err, ErrInvalid}
	}
	if !r.worksOn(name) {
		return refusal{fmt.Errorf("this process works only on the channel %s: start it without --channel", r.declared.Only), ErrConflict}
	}
	return nil
}

func (r *Registry) checkRoom(list stored) error {
	if len(r.names(list)) >= settings.MaxChannels {
		return refusal{fmt.Errorf("there are already %d channels, which is the limit", settings.MaxChannels), ErrConflict}
	}
	return nil
}

func (r *Registry) set(list stored, name string, e entry) error {
	channel, err := r.resolve(name, e)
	if err == nil {
		err = channel.Check()
	}
	_, inFile := r.declaration(name)
	switch _, hasSource := e.Change[sourceKey]; {
	case err != nil:
		return refusal{err, ErrInvalid}
	case e.temporary() && hasSource:
		return refusal{errors.New("a WHIP session feeds this channel, so it can have no other source"), ErrConflict}
	case !e.temporary() && !inFile && !hasSource:
		return refusal{errors.New("a channel needs a source, which is the address of its feed"), ErrInvalid}
	}
	list[name] = e
	return nil
}

// forget keeps a later channel of the same name from starting held or pinned.
func (r *Registry) forget(ctx context.Context, name string) {
	channel, err := r.bus.Channel(name)
	if err == nil {
		err = channel.ForgetSettings(ctx)
	}
	if err != nil {
		r.log.Warn("a removed channel's hold, pin and words are still stored", "channel", name, "error", err)
	}
}

// cleanUp drops what the stages of removed channels left for their successors. The caller holds the mutex.
func (r *Registry) cleanUp(ctx context.Context, now time.Time) {
	for name, at := range r.removed {
		channel, err := r.bus.Channel(name)
		if err != nil || r.exists(r.known, name) || now.Sub(at) > cleanUpAfter && channel.ForgetState(ctx) == nil {
			delete(r.removed, name)
		}
	}
}
