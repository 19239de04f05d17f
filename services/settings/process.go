package settings

import (
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"regexp"
	"time"

	"signwire/internal/bus"
	"signwire/internal/secret"
	"signwire/services/packs"
	"signwire/services/pipeline"
)

const (
	// OperatorTokenVariable is also read by the commands that call a running signwire.
	OperatorTokenVariable = "SIGNWIRE_OPERATOR_TOKEN"

	maxDrain = 10 * time.Minute
	// maxNATSReplicas is JetStream's own limit.
	maxNATSReplicas = 5
)

// Process is the settings of a process, as [Process.processSettings] declares them. Never log it, because it holds secrets.
type Process struct {
	Listen          string
	MediaPort       uint16
	PublicIP        netip.Addr
	Hosts, Origins  []string
	Proxies         []netip.Prefix
	TLSCert, TLSKey string
	OperatorToken   string
	SecretKey       string

	Store      bus.Store
	SourceCA   string
	Packs      packs.Folder
	Translator string
	GuessWords bool

	// An empty NATS embeds a server.
	NATS         string
	NATSFiles    bus.Files
	NATSReplicas int
	Replica      string
	Capacity     int
	Drain        time.Duration
}

func (p *Process) processSettings() []Setting {
	return []Setting{{
		Key: "listen", Flag: "--listen HOST:PORT", Variable: "SIGNWIRE_LISTEN", Default: "127.0.0.1:8080",
		value: text(&p.Listen, checkListen), flagValue: text(&p.Listen, unchecked),
		Help: "Serve HTTP here. Beyond loopback it needs an operator token.",
	}, {
		Key: "media_port", Flag: "--media-port PORT", Variable: "SIGNWIRE_MEDIA_PORT", Unset: "Any free port",
		value: parsed(&p.MediaPort, jsonText, "a port", parsePort),
		Help:  "Serve WebRTC on this UDP and TCP port, at the same host as HTTP.",
	}, {
		Key: "public_ip", Flag: "--public-ip ADDRESS", Variable: "SIGNWIRE_PUBLIC_IP", value: parsed(&p.PublicIP, jsonText, "an IP address", parseIP),
		Help: "Tell viewers to reach the media port at this address, behind NAT.",
	}, {
		Key: "hosts", Flag: "--host NAME,...", Variable: "SIGNWIRE_HOST",
		value: list(&p.Hosts, "a list of names, such as [captions.example.org]", parseHost),
		Help:  "Answer to these names of signwire, or of a proxy in front.",
	}, {
		Key: "origins", Flag: "--origin SITE,...", Variable: "SIGNWIRE_ORIGIN",
		value: list(&p.Origins, "a list of sites, such as [https://station.example]", parseOrigin),
		Help:  "Let other sites' pages watch, such as `https://station.example`, or `*` for any.",
	}, {
		Key: "trusted_proxies", Flag: "--trusted-proxy CIDR,...", Variable: "SIGNWIRE_TRUSTED_PROXY",
		value: list(&p.Proxies, "a list of addresses or networks, such as [10.0.0.0/8]", parseProxy),
		Help:  "Believe these proxies' `X-Forwarded-For`, so that rate limits apply to each client.",
	}, {
		Key: "tls_cert", Flag: "--tls-cert FILE", Variable: "SIGNWIRE_TLS_CERT", value: localPath(&p.TLSCert),
		Help: "Serve HTTPS with this certificate chain, in PEM.",
	}, {
		Key: "tls_key", Flag: "--tls-key FILE", Variable: "SIGNWIRE_TLS_KEY", value: localPath(&p.TLSKey),
		Help: "Use this PEM key for the HTTPS certificate.",
	}, {
		Key: "operator_token", Variable: OperatorTokenVariable, Unset: "Made, on loopback", Secret: true, Stage: pipeline.Captioner,
		value: text(&p.OperatorToken, CheckToken),
		Help:  "Let only those with this token change anything.",
	}, {
		Variable: secret.KeyVariable, Secret: true, value: text(&p.SecretKey, CheckToken),
		Help: "Encrypt the sources and outputs that the API sets with this key.",
	}, {
		Key: "store", Flag: "--store DIR", Variable: "SIGNWIRE_STORE", Unset: "In your state folder", value: localPath(&p.Store.Folder),
		Help: "Keep the record and the API's changes here, when NATS is embedded.",
	}, {
		Key: "keep", Flag: "--keep DURATION", Variable: "SIGNWIRE_KEEP", Unset: "As before, and at first `2160h` (90 days)",
		value: duration(&p.Store.Keep, keepTakes, checkKeep),
		// The flag also takes 0, which leaves the time as it was, and the store checks the rest.
		flagValue: duration(&p.Store.Keep, keepTakes, unchecked),
		Help:      "Keep the record for this long, in `s`, `m` or `h`.",
	}, {
		Flag: "--shorten-keep", Default: "false", value: boolean(&p.Store.ShortenKeep),
		Help: "Agree that a shorter `--keep` deletes what is older, for good.",
	}, {
		Key: "source_ca", Flag: "--source-ca FILE", Variable: "SIGNWIRE_SOURCE_CA", value: localPath(&p.SourceCA),
		Help: "Trust these PEM certificates for `rtsps://`, `rtmps://` and `https://` addresses, beside the system's.",
	}, {
		Key: "packs", Flag: "--packs DIR", Variable: "SIGNWIRE_PACKS", Unset: "`signwire/packs` in your configuration folder", Batch: true,
		value: localPath(&p.Packs),
		Help:  "Find model packs in this folder.",
	}, {
		Key: "translator", Flag: "--translator DIR", Unset: "The built-in one", Batch: true, value: localPath(&p.Translator),
		Help: "Use this translation model where the pack has none.",
	}, {
		Key: "guess_words", Flag: "--guess-words", Default: "false", Batch: true, value: boolean(&p.GuessWords),
		Help: "Also caption words that were neither signed nor spelled, as doubtful. It needs a pack whose video tokens are shown to help.",
	}, {
		Key: "nats", Flag: "--nats URL", Variable: "SIGNWIRE_NATS", Unset: "Embedded for `run`, and `nats://127.0.0.1:4222` for `serve`", Secret: true,
		value: text(&p.NATS, unchecked),
		Help:  "Use these NATS servers, separated by commas. They need JetStream.",
	}, {
		Key: "nats_creds", Flag: "--nats-creds FILE", Variable: "SIGNWIRE_NATS_CREDS", value: localPath(&p.NATSFiles.Creds),
		Help: "Sign in to NATS with this credentials file.",
	}, {
		Key: "nats_ca", Flag: "--nats-ca FILE", Variable: "SIGNWIRE_NATS_CA", Unset: "The system's", value: localPath(&p.NATSFiles.CA),
		Help: "Trust these PEM certificates for NATS.",
	}, {
		Key: "nats_cert", Flag: "--nats-cert FILE", Variable: "SIGNWIRE_NATS_CERT", value: localPath(&p.NATSFiles.Cert),
		Help: "Show NATS this client certificate, in PEM.",
	}, {
		Key: "nats_key", Flag: "--nats-key FILE", Variable: "SIGNWIRE_NATS_KEY", value: localPath(&p.NATSFiles.Key),
		Help: "Use this PEM key for the NATS certificate.",
	}, {
		Key: "nats_replicas", Flag: "--nats-replicas N", Variable: "SIGNWIRE_NATS_REPLICAS", Unset: "3 in a cluster, and else 1",
		value: wholeNumber(&p.NATSReplicas, checkNATSReplicas),
		Help:  "Keep each stream and bucket on this many servers, up to 5.",
	}, {
		// The name is read as a secret is, so that replicas which share a file can each take theirs from a variable.
		Key: "replica", Flag: "--replica NAME", Variable: "SIGNWIRE_REPLICA", Unset: "The host's name and a random part", Secret: true,
		value: text(&p.Replica, checkReplica),
		Help:  "Name this process in a fleet.",
	}, {
		Key: "capacity", Flag: "--capacity N", Variable: "SIGNWIRE_CAPACITY", Default: "0", value: wholeNumber(&p.Capacity, checkCapacity),
		Help: "Limit the channels that each stage takes here. With 0 there is no limit.",
	}, {
		// The default leaves room within the 30 s that Kubernetes gives a pod to stop.
		Key: "drain", Flag: "--drain DURATION", Variable: "SIGNWIRE_DRAIN", Default: "20s", value: duration(&p.Drain, "a time such as 20s", checkDrain),
		Help: "Give a stop this long to hand over channels and viewers, up to `10m`.",
	}}
}

// KeysThatDiffer lists the keys whose values are not the same in another process's settings.
func (p Process) KeysThatDiffer(other Process) (keys []string) {
	others := other.processSettings()
	for i, s := range p.processSettings() {
		if !reflect.DeepEqual(s.value.get(), others[i].value.get()) {
			keys = append(keys, s.Key)
		}
	}
	return keys
}

const keepTakes = "a time of 1s or more, in s, m or h: a week is 168h"

func checkKeep(keep time.Duration) error {
	if keep < time.Second {
		return errors.New("it must be " + keepTakes)
	}
	return nil
}

var replicaName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// checkReplica refuses a name that could not stand in a table or a metric's label.
func checkReplica(name string) error {
	if !replicaName.MatchString(name) {
		return errors.New("a replica's name is up to 128 letters, digits and . - _, starting with a letter or digit")
	}
	return nil
}

func checkCapacity(capacity int) error {
	if capacity < 0 || capacity > MaxChannels {
		return fmt.Errorf("a capacity must be from 1 to %d channels, or 0 for no limit, not %d", MaxChannels, capacity)
	}
	return nil
}

func checkNATSReplicas(replicas int) error {
	if replicas < 1 || replicas > maxNATSReplicas {
		return fmt.Errorf("NATS keeps from 1 to %d replicas, not %d", maxNATSReplicas, replicas)
	}
	return nil
}

func checkDrain(drain time.Duration) error {
	if drain < 0 || drain > maxDrain {
		return fmt.Errorf("a drain must take from 0s to %s, not %s", maxDrain, drain)
	}
	return nil
}
