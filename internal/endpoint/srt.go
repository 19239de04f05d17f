package endpoint

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	srt "github.com/datarhei/gosrt"
	"github.com/datarhei/gosrt/packet"
)

const (
	// DatagramSize is the usual payload of SRT and UDP: seven transport packets.
	DatagramSize = 7 * 188
	// The handshake gives the latency 16 bits of milliseconds.
	maxLatency = 65_535_000

	// These options of ffmpeg's tune its own sockets, and change nothing that the other end needs.
	ignoredSRT = "timeout listen_timeout send_buffer_size recv_buffer_size sndbuf rcvbuf ffs maxbw inputbw oheadbw lossmaxttl " +
		"snddropdelay tlpktdrop nakreport tsbpd messageapi linger smoother minversion enforced_encryption kmrefreshrate kmpreannounce"
)

// SRT is an srt:// address.
type SRT struct {
	// It waits for a caller, and does not call.
	Listener bool

	host   string
	config srt.Config
}

// ParseSRT reads srt://HOST:PORT?OPTIONS. As with ffmpeg, a latency is in microseconds.
func ParseSRT(address string) (SRT, error) {
	host, query, valid := hostAndQuery(address)
	if !valid {
		return SRT{}, errors.New("the address is not valid: write srt://HOST:PORT?passphrase=SECRET&streamid=ID, or srt://:PORT?mode=listener")
	}
	c := srt.DefaultConfig()
	c.PayloadSize = DatagramSize
	mode, keySize := "caller", "16"
	latency := func(field *time.Duration) func(string) error {
		return number(0, maxLatency, func(n int) { *field = time.Duration(n) * time.Microsecond })
	}
	size := number(188, srt.MAX_PAYLOAD_SIZE, func(n int) { c.PayloadSize = uint32(n) })
	err := options{
		"mode":            oneOf(&mode, "caller", "listener"),
		"transtype":       oneOf(&c.TransmissionType, "live"),
		"passphrase":      text(&c.Passphrase, srt.MIN_PASSPHRASE_SIZE, srt.MAX_PASSPHRASE_SIZE),
		"pbkeylen":        oneOf(&keySize, "16", "24", "32"),
		"streamid":        text(&c.StreamId, 0, srt.MAX_STREAMID_SIZE),
		"srt_streamid":    text(&c.StreamId, 0, srt.MAX_STREAMID_SIZE),
		"latency":         latency(&c.Latency),
		"tsbpddelay":      latency(&c.Latency),
		"rcvlatency":      latency(&c.ReceiverLatency),
		"peerlatency":     latency(&c.PeerLatency),
		"connect_timeout": number(1, 60_000, func(n int) { c.ConnectionTimeout = time.Duration(n) * time.Millisecond }),
		"pkt_size":        size,
		"payload_size":    size,
		"mss":             number(srt.MIN_MSS_SIZE, srt.MAX_MSS_SIZE, func(n int) { c.MSS = uint32(n) }),
		"ipttl":           number(1, 255, func(n int) { c.IPTTL = n }),
		"iptos":           number(0, 255, func(n int) { c.IPTOS = n }),
	}.read(query, ignoredSRT)
	if err != nil {
		return SRT{}, err
	}
	c.PBKeylen, _ = strconv.Atoi(keySize) // It is one of three numbers.
	if mode == "caller" && strings.HasPrefix(host, ":") {
		return SRT{}, errors.New("the address has no host to call: give one, or add mode=listener")
	}
	if c.Validate() != nil {
		return SRT{}, errors.New("the address's mss must be at least 44 more than its pkt_size")
	}
	return SRT{Listener: mode == "listener", host: host, config: c}, nil
}

func (a SRT) String() string { return "srt://" + a.host }

// Connect calls the address. A listener instead waits for one caller with its passphrase and stream id, and tells refused
// of each that it turns away. It holds its port until the connection is closed. The connection's deadlines do nothing,
// so close it to end a Read. Write never blocks, and fails if over 1,024 packets wait.
func (a SRT) Connect(ctx context.Context, refused func(error)) (net.Conn, error) {
	if a.Listener {
		return a.accept(ctx, refused)
	}
	type result struct {
		conn srt.Conn
		err  error
	}
	// gosrt takes no context, so a call that is given up ends by itself, at its timeout.
	dialled := make(chan result)
	go func() {
		conn, err := srt.Dial("srt", a.host, a.config)
		select {
		case dialled <- result{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close()
			}
		}
	}()
	select {
	case r := <-dialled:
		return r.conn, explainSRT(r.err)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// explainSRT goes by gosrt's words, since its errors have no types.
func explainSRT(err error) error {
	rejected := func(reason srt.RejectionReason) bool {
		return strings.HasSuffix(err.Error(), packet.HandshakeType(reason).String())
	}
	switch {
	case err == nil:
		return nil
	case rejected(srt.REJ_BADSECRET):
		return errors.New("the other end refused the passphrase")
	case rejected(srt.REJ_UNSECURE):
		return errors.New("only one end has a passphrase: give both the same")
	case strings.HasPrefix(err.Error(), "connection rejected"):
		return errors.New("the other end refused the call: check the stream id and the passphrase, and that it has that stream")
	case strings.HasPrefix(err.Error(), "connection timeout"):
		return errors.New("nothing answered the call: check the port, that the other end is a listener, and that UDP gets through")
	}
	return Explain(err)
}

func (a SRT) accept(ctx context.Context, refused func(error)) (net.Conn, error) {
	// gosrt would share a port that is in use, and take the other listener's packets. It also takes no host name.
	trial, err := new(net.ListenConfig).ListenPacket(ctx, "udp", a.host)
	if err != nil {
		return nil, Explain(err)
	}
	_ = trial.Close()
	listener, err := srt.Listen("srt", strings.TrimPrefix(trial.LocalAddr().String(), "[::]"), a.config)
	if err != nil {
		return nil, Explain(err)
	}
	defer context.AfterFunc(ctx, listener.Close)()
	for {
		request, err := listener.Accept2()
		if err != nil {
			listener.Close()
			return nil, cmp.Or(ctx.Err(), err)
		}
		conn, err := a.answer(request)
		if err == nil {
			return accepted{conn, listener}, nil
		}
		refused(fmt.Errorf("refused a caller from %v, because %w", request.RemoteAddr(), err))
	}
}

func (a SRT) answer(request srt.ConnRequest) (srt.Conn, error) {
	switch id, passphrase := a.config.StreamId, a.config.Passphrase; {
	case id != "" && subtle.ConstantTimeCompare([]byte(id), []byte(request.StreamId())) == 0:
		request.Reject(srt.REJX_FORBIDDEN)
		return nil, errors.New("it has another stream id")
	case request.IsEncrypted() != (passphrase != ""):
		request.Reject(srt.REJ_UNSECURE)
		return nil, errors.New("only one end has a passphrase")
	case passphrase != "" && request.SetPassphrase(passphrase) != nil:
		request.Reject(srt.REJ_BADSECRET)
		return nil, errors.New("it has another passphrase")
	}
	return request.Accept()
}

// accepted is a listener's one connection.
type accepted struct {
	srt.Conn
	listener srt.Listener
}

// Close also closes the listener.
func (a accepted) Close() error {
	a.listener.Close()
	return nil
}
