package whep

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/pion/ice/v2"
	"github.com/pion/stun"
	"github.com/stretchr/testify/require"

	"signwire/test/wheptest"
)

func TestAServerOnLoopbackAnswersOnItsOtherAddressesOnlyToThemselves(t *testing.T) {
	t.Parallel()
	addresses, err := machineAddresses()
	require.NoError(t, err)
	at := slices.IndexFunc(addresses, func(a netip.Addr) bool { return a.Is4() && !a.IsLoopback() })
	if at < 0 {
		t.Skip("skipped: this machine has no IPv4 address beyond loopback")
	}
	own, viewer := addresses[at], wheptest.New(t, "udp")
	viewer.Reaches = "nothing"
	viewer.Watch(t, serveFor(t, 1).endpoint)
	require.NotRegexp(t, ` tcp \d+ `+own.String(), viewer.Answer)
	field := func(sdp, pattern string) string { return regexp.MustCompile(pattern).FindStringSubmatch(sdp)[1] }
	candidate := netip.MustParseAddrPort(own.String() + ":" + field(viewer.Answer, ` udp \d+ `+own.String()+` (\d+)`))

	// check sends a connectivity check that has the session's own password.
	check := func(from netip.Addr) *net.UDPConn {
		conn, err := net.DialUDP("udp", &net.UDPAddr{IP: from.AsSlice()}, net.UDPAddrFromAddrPort(candidate))
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		_, err = conn.Write(stun.MustBuild(stun.BindingRequest, stun.TransactionID,
			stun.NewUsername(field(viewer.Answer, `ice-ufrag:(\S+)`)+":"+field(viewer.Offer, `ice-ufrag:(\S+)`)),
			ice.AttrControlling(1), stun.NewShortTermIntegrity(field(viewer.Answer, `ice-pwd:(\S+)`)), stun.Fingerprint).Raw)
		require.NoError(t, err)
		return conn
	}
	answered := func(conn *net.UDPConn, within time.Duration) bool {
		require.NoError(t, conn.SetReadDeadline(time.Now().Add(within)))
		_, err := conn.Read(make([]byte, 1500))
		return err == nil
	}
	// Checks are answered in order, so an answer to the first would be there before the second's.
	fromElsewhere := check(netip.MustParseAddr("127.0.0.1"))
	require.True(t, answered(check(own), patience))
	require.False(t, answered(fromElsewhere, 100*time.Millisecond))
}

func TestAPortThatIsTakenForUDPIsRefused(t *testing.T) {
	t.Parallel()
	taken, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer taken.Close()
	_, err = Listen(Config{Listen: netip.AddrPortFrom(netip.IPv4Unspecified(), taken.LocalAddr().(*net.UDPAddr).AddrPort().Port())})
	require.ErrorContains(t, err, "address already in use")
}
