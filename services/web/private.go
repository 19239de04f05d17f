package web

import (
	"context"
	"net/http"
	"strings"
	"time"

	"signwire/services/settings"
)

type privateUntilKey struct{}

// admit reports whether a request may watch a channel. The request that it returns knows which part of the record is
// private from it, for [privateUntil]. The operator's token counts only in the header, because addresses end up in
// logs and playlists.
func (a Access) admit(r *http.Request, channel settings.Channel) (_ *http.Request, admitted bool) {
	if a.isOperator(r) {
		return r, true
	}
	admitted = !channel.Protected()
	until := channel.Protection.PrivateUntil("")
	// A + in a query is read as a space, which no token holds.
	for _, token := range []string{bearer(r), strings.ReplaceAll(r.URL.Query().Get("token"), " ", "+")} {
		digest := settings.Digest(channel.Name, token)
		admitted = admitted || settings.SameDigest(digest, channel.TokenDigest())
		if own := channel.Protection.PrivateUntil(digest); own.Before(until) {
			until = own
		}
	}
	return r.WithContext(context.WithValue(r.Context(), privateUntilKey{}, until)), admitted
}

// privateUntil returns the end of the part of the record that a request may not read, or the zero time.
func privateUntil(r *http.Request) time.Time {
	until, _ := r.Context().Value(privateUntilKey{}).(time.Time)
	return until
}
