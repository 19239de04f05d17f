package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"

	"signwire/captioner/broadcast"
	"signwire/services/fleet/registry"
	"signwire/services/settings"
)

const outputIDSize = 8

// shownOutput is an output without its secrets.
type shownOutput struct {
	ID      string `json:"id"`
	Address string `json:"address"`
}

func (s *Site) showOutputs(c settings.Channel) []shownOutput {
	shown := []shownOutput{}
	for _, address := range c.Outputs {
		parsed, _ := broadcast.Parse(address) // The settings hold no address that fails.
		shown = append(shown, shownOutput{ID: s.outputID(address), Address: parsed.String()})
	}
	return shown
}

// outputID names an output whatever its place in the list, so that one operator's removal cannot make another's hit
// the wrong one. It is keyed, so that it is of no help in guessing a passphrase.
func (s *Site) outputID(address string) string {
	digest := hmac.New(sha256.New, []byte(s.Access.OperatorToken))
	digest.Write([]byte(address))
	return hex.EncodeToString(digest.Sum(nil)[:outputIDSize])
}

// serveOutput adds, replaces or removes one output, so that the others' keys need not be sent again.
func (s *Site) serveOutput(w http.ResponseWriter, r *http.Request) {
	var given []string
	if r.Method != http.MethodDelete {
		body, whole := readBody(w, r)
		if !whole {
			return
		}
		var output struct{ Address string }
		if json.Unmarshal(body, &output) != nil || output.Address == "" {
			http.Error(w, `the body must be a JSON object such as {"address": "srt://HOST:PORT"}`, http.StatusBadRequest)
			return
		}
		given = []string{output.Address}
	}
	err := s.Registry.EditOutputs(r.Context(), r.PathValue("name"), func(outputs []string) ([]string, error) {
		if r.Method == http.MethodPost {
			return append(outputs, given...), nil
		}
		i := slices.IndexFunc(outputs, func(address string) bool { return s.outputID(address) == r.PathValue("id") })
		if i < 0 {
			return nil, registry.ErrNoOutput
		}
		return slices.Replace(outputs, i, i+1, given...), nil
	})
	switch {
	case err != nil:
		refuse(w, err)
	case r.Method == http.MethodPost:
		s.serveDescription(w, r, http.StatusCreated)
	default:
		s.serveDescription(w, r, http.StatusOK)
	}
}
