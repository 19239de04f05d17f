package registry

import (
	"context"
	"fmt"

	"signwire/services/settings"
)

// scriptID is what a stored change holds in place of a script's text. It is empty for no script.
func scriptID(stored settings.Change) string {
	id, _ := stored.Text(scriptKey)
	return id
}

// storeScript stores the script of a change from the API, and returns the change with the script's id in its place.
func (r *Registry) storeScript(ctx context.Context, change settings.Change) (settings.Change, error) {
	text, _ := change.Text(scriptKey)
	if text == "" {
		return change, nil
	}
	id, err := r.bus.AddScript(ctx, text)
	if err != nil {
		return nil, fmt.Errorf("the script cannot be stored: %w", err)
	}
	return change.With(scriptKey, id), nil
}

// deleteScript removes a script that the list does not name.
func (r *Registry) deleteScript(ctx context.Context, id string) {
	if id == "" {
		return
	}
	if err := r.bus.DeleteScript(ctx, id); err != nil {
		r.log.Warn("a script that is no longer used is still stored", "error", err)
	}
}

// loadScripts reads the scripts that are new in a list. A channel goes without one that cannot be read, which is tried
// again with the next list.
func (r *Registry) loadScripts(ctx context.Context, list stored) {
	texts := map[string]string{}
	for name, e := range list {
		id := scriptID(e.Change)
		if id == "" || !r.worksOn(name) {
			continue
		}
		text, err := r.scripts[id], error(nil)
		if text == "" {
			text, err = r.bus.Script(ctx, id)
		}
		r.warn(name, "the channel is without the script that the API gave it", err)
		texts[id] = text
	}
	r.scripts = texts
}
