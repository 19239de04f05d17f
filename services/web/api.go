package web

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"signwire/services/fleet/registry"
	"signwire/services/health"
	"signwire/services/packs"
	"signwire/services/settings"
)

func (s *Site) addAPI(routes *http.ServeMux) {
	changes := newBucket(changeRate)
	routes.Handle("GET /api/channels", s.operatorOnly(func(w http.ResponseWriter, _ *http.Request) {
		if err := s.Registry.Err(); err != nil {
			refuse(w, err)
			return
		}
		all, heard := []map[string]any{}, s.Health.Channels()
		for _, channel := range s.Registry.Channels() {
			all = append(all, s.describe(channel, heard[channel.Name]))
		}
		writeJSON(w, http.StatusOK, all)
	}))
	routes.Handle("GET /api/channels/{name}", s.operatorOnly(func(w http.ResponseWriter, r *http.Request) {
		s.serveDescription(w, r, http.StatusOK)
	}))
	routes.Handle("PUT /api/channels/{name}", s.operatorOnly(rationed(changes, s.serveChange)))
	routes.Handle("PATCH /api/channels/{name}", s.operatorOnly(rationed(changes, s.serveChange)))
	routes.Handle("DELETE /api/channels/{name}", s.operatorOnly(rationed(changes, s.deleting((*registry.Registry).Delete))))
	routes.Handle("DELETE /api/channels/{name}/record", s.operatorOnly(rationed(changes, s.deleting((*registry.Registry).DeleteRecord))))
	routes.Handle("POST /api/channels/{name}/outputs", s.operatorOnly(rationed(changes, s.serveOutput)))
	routes.Handle("PUT /api/channels/{name}/outputs/{id}", s.operatorOnly(rationed(changes, s.serveOutput)))
	routes.Handle("DELETE /api/channels/{name}/outputs/{id}", s.operatorOnly(rationed(changes, s.serveOutput)))
	routes.Handle("GET /api/channels/{name}/script", s.operatorOnly(s.serveScript))
}

// serveScript gives the script that the API has set, which is empty if it has set none. The API reads no local file.
func (s *Site) serveScript(w http.ResponseWriter, r *http.Request) {
	channel, found := s.askedFor(r)
	if !found {
		s.noSuchChannel(w)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, channel.ScriptText) // It fails only when the client has gone.
}

// askedFor returns the settings of the channel that a request's path names.
func (s *Site) askedFor(r *http.Request) (channel registry.Channel, found bool) {
	channels := s.Registry.Channels()
	i := slices.IndexFunc(channels, func(c registry.Channel) bool { return c.Name == r.PathValue("name") })
	if i < 0 {
		return channel, false
	}
	return channels[i], true
}

func (s *Site) deleting(remove func(*registry.Registry, context.Context, string) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := remove(s.Registry, r.Context(), r.PathValue("name")); err != nil {
			refuse(w, err)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}

func (s *Site) serveChange(w http.ResponseWriter, r *http.Request) {
	body, whole := readBody(w, r)
	if !whole {
		return
	}
	change, err := settings.ParseChange(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if !s.packIsFit(w, r, change) {
		return
	}
	created := false
	if r.Method == http.MethodPut {
		created, err = s.Registry.Put(r.Context(), r.PathValue("name"), change)
	} else {
		err = s.Registry.Patch(r.Context(), r.PathValue("name"), change)
	}
	switch {
	case err != nil:
		refuse(w, err)
	case created:
		s.serveDescription(w, r, http.StatusCreated)
	default:
		s.serveDescription(w, r, http.StatusOK)
	}
}

// packIsFit answers the request itself if a change names a pack that cannot go on air.
func (s *Site) packIsFit(w http.ResponseWriter, r *http.Request, change settings.Change) bool {
	asked, _ := change.Apply(settings.Channel{}) // It has been parsed.
	if asked.Pack == "" || asked.Pack == packs.Default {
		return true
	}
	refusal, err := s.TryPack(r.Context(), asked.Pack)
	if err != nil {
		refuse(w, err)
	} else if refusal != nil {
		http.Error(w, "pack "+asked.Pack+" is refused: "+strings.ReplaceAll(refusal.Error(), "\n", "; "), http.StatusUnprocessableEntity)
	}
	return refusal == nil && err == nil
}

func (s *Site) serveDescription(w http.ResponseWriter, r *http.Request, status int) {
	if channel, found := s.askedFor(r); found {
		writeJSON(w, status, s.describe(channel, s.Health.Channels()[channel.Name]))
	} else {
		s.noSuchChannel(w)
	}
}

// describe gives a channel as the operator sees it, with no secret and no path.
func (s *Site) describe(c registry.Channel, stages map[string]health.Stage) map[string]any {
	described := c.Shown()
	described["name"] = c.Name
	// These keys are not those of the settings, so that an answer sent back as a change cannot replace an address with
	// a part of it.
	described["from"], described["to"], described["script_from"] = c.From(), s.showOutputs(c.Channel), c.ScriptFrom()
	described["protected"] = c.Protected()
	described["changed"] = append([]string{}, c.Changed...)
	described["stages"] = map[string]health.Stage{}
	if stages != nil {
		described["stages"] = stages
	}
	described["notice"] = ""
	if served := s.find(c.Name); served != nil {
		described["notice"] = served.OnAir.Status().Notice
	}
	return described
}

// refuse answers with an error of the registry.
func refuse(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, registry.ErrNotFound), errors.Is(err, registry.ErrNoOutput):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, registry.ErrInvalid):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case errors.Is(err, registry.ErrConflict):
		http.Error(w, err.Error(), http.StatusConflict)
	default:
		unavailable(w, err.Error())
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // It fails only when the client has gone.
}
