package web

import (
	"context"
	"encoding/json"
	"errors"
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
		writeJSON(w, http.StatusOK, s.describe())
	}))
	routes.Handle("GET /api/channels/{name}", s.operatorOnly(func(w http.ResponseWriter, r *http.Request) {
		s.serveDescription(w, r, http.StatusOK)
	}))
	routes.Handle("PUT /api/channels/{name}", s.operatorOnly(rationed(changes, s.serveChange)))
	routes.Handle("PATCH /api/channels/{name}", s.operatorOnly(rationed(changes, s.serveChange)))
	routes.Handle("DELETE /api/channels/{name}", s.operatorOnly(rationed(changes, s.deleting((*registry.Registry).Delete))))
	routes.Handle("DELETE /api/channels/{name}/record", s.operatorOnly(rationed(changes, s.deleting((*registry.Registry).DeleteRecord))))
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
	all := s.describe()
	if i := slices.IndexFunc(all, func(c map[string]any) bool { return c["name"] == r.PathValue("name") }); i >= 0 {
		writeJSON(w, status, all[i])
	} else {
		s.noSuchChannel(w)
	}
}

// describe gives each channel as the operator sees it, with no secret and no path.
func (s *Site) describe() []map[string]any {
	all, heard := []map[string]any{}, s.Health.Channels()
	for _, c := range s.Registry.Channels() {
		described := c.Shown()
		described["name"] = c.Name
		// The key is not "source", so that an answer sent back as a change cannot replace the address with a part of it.
		described["from"] = c.From()
		described["protected"] = c.Protected()
		described["changed"] = append([]string{}, c.Changed...)
		described["stages"] = map[string]health.Stage{}
		if stages := heard[c.Name]; stages != nil {
			described["stages"] = stages
		}
		all = append(all, described)
	}
	return all
}

// refuse answers with an error of the registry.
func refuse(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, registry.ErrNotFound):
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
