package web

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"path"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxConnections  = 8000
	maxEventStreams = 1000
	// Each export reads up to a day of the record.
	maxExports = 16
	// Addresses whose rates are kept apart. Any more share one allowance.
	maxAddresses = 50_000

	largestHeader = 64 << 10
	largestBody   = 64 << 10
	// A channel's settings can hold a script, which JSON's escapes make longer.
	largestChange = 2 << 20

	requestLimit  = 15 * time.Second
	responseLimit = time.Minute
	idleLimit     = 2 * time.Minute
)

// allowance is a number of requests a second, and how many can come at once after a lull.
type allowance struct{ perSecond, burst int }

var (
	// A hall full of viewers can share an address, and all of them reconnect at once.
	addressRate  = allowance{200, 2000}
	operatorRate = allowance{100, 500}
	// A change can restart a channel's stages.
	changeRate = allowance{5, 50}
)

func newBucket(a allowance) *rate.Limiter { return rate.NewLimiter(rate.Limit(a.perSecond), a.burst) }

// rationed refuses requests that come faster than a bucket fills.
func rationed(bucket *rate.Limiter, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if bucket.Allow() {
			next(w, r)
		} else {
			tooFast(w)
		}
	}
}

func tooFast(w http.ResponseWriter) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, "requests are coming too fast", http.StatusTooManyRequests)
}

func unavailable(w http.ResponseWriter, reason string) {
	w.Header().Set("Retry-After", "5")
	http.Error(w, reason, http.StatusServiceUnavailable)
}

// readBody answers the request itself if the body is too large or is cut short.
func readBody(w http.ResponseWriter, r *http.Request) (body []byte, whole bool) {
	body, err := io.ReadAll(r.Body)
	if exceeded, large := errors.AsType[*http.MaxBytesError](err); large {
		tooLarge(w, exceeded.Limit)
	} else if err != nil {
		http.Error(w, "the body did not arrive whole", http.StatusBadRequest)
	}
	return body, err == nil
}

// bodyLimit is the most that a request may send.
func (s *Site) bodyLimit(r *http.Request) int64 {
	changes := r.Method == http.MethodPut || r.Method == http.MethodPatch
	if changes && path.Dir(r.URL.Path) == "/api/channels" && s.Access.isOperator(r) {
		return largestChange
	}
	return largestBody
}

func tooLarge(w http.ResponseWriter, limit int64) {
	http.Error(w, fmt.Sprintf("the body is larger than %d KiB", limit>>10), http.StatusRequestEntityTooLarge)
}

// addressRates gives each client an allowance of its own. The zero value is ready to use.
type addressRates struct {
	mutex   sync.Mutex
	buckets map[netip.Prefix]*rate.Limiter
	swept   time.Time
}

func (a *addressRates) allow(sender netip.Addr, now time.Time) bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.buckets == nil {
		a.buckets = map[netip.Prefix]*rate.Limiter{}
	}
	if now.Sub(a.swept) > time.Duration(addressRate.burst/addressRate.perSecond)*time.Second {
		// A full bucket is the same as none.
		maps.DeleteFunc(a.buckets, func(_ netip.Prefix, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
		a.swept = now
	}
	client := clientOf(sender)
	if a.buckets[client] == nil && len(a.buckets) >= maxAddresses {
		client = netip.Prefix{}
	}
	if a.buckets[client] == nil {
		a.buckets[client] = newBucket(addressRate)
	}
	return a.buckets[client].AllowN(now, 1)
}

// clientOf is an IPv4 address, or the /64 that one IPv6 subscriber holds.
func clientOf(address netip.Addr) netip.Prefix {
	client, _ := address.Prefix(min(address.BitLen(), 64)) // Those that could not be read share the zero prefix.
	return client
}

// atMost refuses requests beyond a number at once.
func atMost(count int, next http.Handler) http.Handler {
	places := make(chan struct{}, count)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			next.ServeHTTP(w, r)
		default:
			unavailable(w, "too many of these requests are under way")
		}
	})
}

// closeBeyond is a server's ConnState that closes new connections while too many are open.
func closeBeyond(maxOpen int64) func(net.Conn, http.ConnState) {
	var open atomic.Int64
	return func(conn net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			if open.Add(1) > maxOpen {
				_ = conn.Close()
			}
		case http.StateClosed, http.StateHijacked:
			open.Add(-1)
		case http.StateActive, http.StateIdle:
		}
	}
}
