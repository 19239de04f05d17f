package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"signwire/internal/bus"
	"signwire/services/settings"
)

// stored is the list in NATS, by the channels' names.
type stored map[string]entry

type entry struct {
	Change settings.Change `json:"change,omitempty"`
	// The API made the channel, and did not merely change one that a file declares.
	Added bool `json:"added,omitempty"`
	// The API removed a channel that a file declares.
	Removed bool  `json:"removed,omitempty"`
	Lease   lease `json:"lease,omitzero"`
	// It outlasts the channel, as the record does.
	Protection settings.Protection `json:"protection,omitzero"`
}

func (e entry) empty() bool {
	return len(e.Change) == 0 && !e.Added && !e.Removed && !e.temporary() && e.Protection == settings.Protection{}
}

// exchange reads the list, lets edit change it, stores the result if that differs, and applies it. Without an edit
// it only renews leases, and applies the list even if the store is too full for that. The caller holds the mutex.
func (r *Registry) exchange(ctx context.Context, edit func(stored) error) error {
	for {
		data, revision, err := r.bus.List(ctx)
		if err != nil {
			return unreachable(err)
		}
		list, before, err := r.decode(data)
		if err != nil {
			return unreachable(err)
		}
		hidden := r.declared.ServesViewers && r.hideStored(list)
		r.dropExpired(list)
		had, unedited := r.names(list), maps.Clone(list)
		r.dropLapsed(list, time.Now())
		if edit == nil {
			r.renew(list)
		} else if err := edit(list); err != nil {
			return err
		}
		r.protect(list, unedited, time.Now())
		if after := list.encode(); after != before {
			err = r.bus.SetList(ctx, []byte(after), revision)
		}
		if errors.Is(err, bus.ErrChanged) {
			continue
		}
		if hidden && err == nil {
			r.warn("", "the server's files may still hold the API's earlier secrets in the clear", r.bus.EraseOldLists(ctx))
		}
		if err == nil {
			r.noteRemoved(had, list)
		}
		if err == nil || edit == nil {
			r.loadScripts(ctx, list)
			r.adopt(list)
		}
		return unreachable(err)
	}
}

// decode returns the list, and how the store's would be encoded. What is known goes back into a store that has lost
// the list or holds something else. A process that knows nothing cannot start afresh from that, since a protected
// channel would open.
func (r *Registry) decode(data []byte) (list stored, encoded string, err error) {
	switch {
	case data == nil:
		encoded = stored{}.encode()
	case json.Unmarshal(data, &list) == nil && list != nil:
		return list, list.encode(), nil
	case r.known == nil:
		return nil, "", errors.New("what NATS holds is not a channel list: delete the key list of the bucket signwire-channels-v1")
	}
	list = stored{}
	maps.Copy(list, r.known)
	return list, encoded, nil
}

func (s stored) encode() string {
	data, _ := json.Marshal(s) // All of it was decoded from JSON.
	return string(data)
}

func unreachable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("the channel list is out of reach: %w", cause)
}
