package settings

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"time"

	"go.yaml.in/yaml/v3"
)

const (
	// DefaultDrain leaves room within the 30 s that Kubernetes gives a pod to stop.
	DefaultDrain = 20 * time.Second

	longestDrain = 10 * time.Minute
	// JetStream's own limit.
	mostCopies = 5
)

// Fleet is what the file says about running as one replica among several. A zero field was not given.
type Fleet struct {
	Replica                              string
	Capacity, NATSReplicas               int
	NATSCreds, NATSCA, NATSCert, NATSKey string
	Drain                                *time.Duration
	Proxies                              []netip.Prefix
}

func (r *fileReader) fleetKeys(f *Fleet) keys {
	return keys{
		// Read as a secret is, so that replicas which share a file can each take a name from a variable.
		"replica":       r.secret(false, checked(&f.Replica, CheckReplica)),
		"capacity":      wholeNumber(checked(&f.Capacity, CheckCapacity)),
		"nats_replicas": wholeNumber(checked(&f.NATSReplicas, CheckNATSReplicas)),
		"nats_creds":    r.local("nats_creds", &f.NATSCreds),
		"nats_ca":       r.local("nats_ca", &f.NATSCA),
		"nats_cert":     r.local("nats_cert", &f.NATSCert),
		"nats_key":      r.local("nats_key", &f.NATSKey),
		"drain": text(func(value string) error {
			drain, err := time.ParseDuration(value)
			if f.Drain = &drain; err != nil {
				return errors.New("it must be a time such as 20s")
			}
			return CheckDrain(drain)
		}),
		"trusted_proxies": typed("a list of addresses or networks, such as [10.0.0.0/8]", func(list []string) (err error) {
			f.Proxies, err = ParseProxies(list)
			return err
		}),
	}
}

// wholeNumber refuses the fractions that the YAML library would round.
func wholeNumber(use func(int) error) func(*yaml.Node) error {
	return text(func(value string) error {
		number, err := strconv.Atoi(value)
		if err != nil {
			return errors.New("it must be a whole number")
		}
		return use(number)
	})
}

var replicaName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// CheckReplica refuses a name that could not stand in a table or a metric's label.
func CheckReplica(name string) error {
	if !replicaName.MatchString(name) {
		return errors.New("a replica's name is up to 128 letters, digits and . - _, starting with a letter or digit")
	}
	return nil
}

// CheckCapacity refuses a number of channels that is out of range.
func CheckCapacity(capacity int) error {
	if capacity < 0 || capacity > MostChannels {
		return fmt.Errorf("a capacity must be from 1 to %d channels, or 0 for no limit, not %d", MostChannels, capacity)
	}
	return nil
}

// CheckNATSReplicas refuses a number of copies that JetStream would.
func CheckNATSReplicas(copies int) error {
	if copies < 1 || copies > mostCopies {
		return fmt.Errorf("NATS keeps from 1 to %d replicas, not %d", mostCopies, copies)
	}
	return nil
}

// CheckDrain refuses a time to drain that is out of range.
func CheckDrain(drain time.Duration) error {
	if drain < 0 || drain > longestDrain {
		return fmt.Errorf("a drain must take from 0s to %s, not %s", longestDrain, drain)
	}
	return nil
}

// ParseProxies reads addresses, and networks in CIDR form.
func ParseProxies(list []string) (proxies []netip.Prefix, err error) {
	for _, item := range list {
		network, err := netip.ParsePrefix(item)
		if address, notAddress := netip.ParseAddr(item); notAddress == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil || network.Addr().Is4In6() {
			return nil, errors.New("a trusted proxy is an IP address, or a network such as 10.0.0.0/8")
		}
		proxies = append(proxies, network.Masked())
	}
	return proxies, nil
}
