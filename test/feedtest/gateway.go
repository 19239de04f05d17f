package feedtest

import (
	"fmt"
	"testing"

	"signwire/test/testkit"
)

// Reading any path of a [Gateway] but "news" takes this user and password.
const (
	GatewayUser     = "viewer"
	GatewayPassword = "open-sesame"
)

const gatewayConfig = `
logLevel: error
rtsp: no
webrtc: no
srtAddress: %[1]s
rtmpAddress: %[2]s
rtmpEncryption: optional
rtmpsAddress: %[3]s
rtmpServerCert: %[5]q
rtmpServerKey: %[6]q
hlsAddress: %[4]s
hlsAlwaysRemux: yes
hlsSegmentDuration: 800ms
hlsEncryption: yes
hlsServerCert: %[5]q
hlsServerKey: %[6]q
authInternalUsers:
  - user: any
    permissions: [{action: publish}, {action: read, path: news}]
  - user: %[7]s
    pass: %[8]s
    permissions: [{action: read}]
paths:
  all_others:
`

// Gateway is a MediaMTX on loopback that offers what is published to it over SRT, RTMP and HLS.
type Gateway struct {
	// Host and port of each. HTTPS serves HLS.
	SRT, RTMP, RTMPS, HTTPS string
	// The path of the certificate of the authority that vouches for it.
	Authority string
}

// StartGateway runs MediaMTX with SRT at a free UDP address, and waits until it listens.
func StartGateway(tb testing.TB, srt string) Gateway {
	tb.Helper()
	files := testkit.Certify(tb, tb.TempDir(), "127.0.0.1")
	g := Gateway{srt, FreeAddress(tb), FreeAddress(tb), FreeAddress(tb), files.Authority}
	config := fmt.Sprintf(gatewayConfig, g.SRT, g.RTMP, g.RTMPS, g.HTTPS, files.Cert, files.Key, GatewayUser, GatewayPassword)
	LaunchMediaMTX(tb, config, g.HTTPS)
	return g
}
