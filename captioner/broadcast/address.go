package broadcast

import (
	"errors"
	"fmt"
	"strings"

	"signwire/internal/endpoint"
)

const maxAddress = 4096

// Address is where an output goes, and in what form. It prints as its scheme and host alone, since the rest can hold a key.
type Address struct {
	// An endpoint.SRT, UDP or RTMP.
	endpoint fmt.Stringer
	burn     bool
}

// Parse reads an srt://, udp:// or rtmp(s):// address as ffmpeg writes it. The option burn=1, which the destination never
// sees, asks for the captions in the picture. No error quotes the text.
func Parse(text string) (Address, error) {
	if len(text) > maxAddress {
		return Address{}, fmt.Errorf("the address is longer than %d bytes", maxAddress)
	}
	text, burn := endpoint.Cut(text, "burn")
	if burn != "" && burn != "0" && burn != "1" {
		return Address{}, errors.New("the address's burn must be 0 or 1")
	}
	address := Address{burn: burn == "1"}
	var err error
	switch scheme, _, _ := strings.Cut(text, "://"); strings.ToLower(scheme) {
	case "srt":
		address.endpoint, err = endpoint.ParseSRT(text)
	case "udp":
		address.endpoint, err = parseUDP(text)
	case "rtmp", "rtmps":
		address.endpoint, err = endpoint.ParseRTMP(text)
	default:
		err = errors.New("the address must start with srt://, udp://, rtmp:// or rtmps://")
	}
	return address, err
}

func (a Address) String() string { return a.endpoint.String() }

func parseUDP(text string) (endpoint.UDP, error) {
	address, err := endpoint.ParseUDP(text)
	if err == nil && strings.HasPrefix(address.Host, ":") {
		err = errors.New("the address has no host to send to: write udp://HOST:PORT")
	}
	return address, err
}
