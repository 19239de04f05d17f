package settings

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"signwire/services/packs"
)

const largestFile = 1 << 20

// File is what the config file says. A zero field was not given, and paths are ready to open.
type File struct {
	Listen          string
	MediaPort       uint16
	PublicIP        netip.Addr
	Hosts, Origins  []string
	OperatorToken   string
	TLSCert, TLSKey string
	NATS            string
	Store           string
	Keep            time.Duration
	SourceCA        string
	Translator      string
	Packs           string
	GuessWords      bool
	Channels        []Channel
	Fleet
}

// Options say how to read a file.
type Options struct {
	// What each channel starts from.
	Defaults Channel
	// A process need not be given secrets that it has no use for. These leave them unread, and so empty.
	SkipSources, SkipViewerTokens, SkipOperatorToken, SkipNATS bool
	// If not nil, tries each local path by its key, and its error is reported at that line.
	Try func(key, path string) error
}

// Load reads a config file. Its error has a line for each problem, as PATH:LINE: CAUSE, and never quotes a secret.
func Load(path string, options Options) (File, error) {
	data, err := readSmall(path, largestFile)
	if err != nil {
		return File{}, err
	}
	return parseFile(path, data, options)
}

func readSmall(path string, largest int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largest+1))
	if int64(len(data)) > largest {
		return nil, fmt.Errorf("%s is larger than %d KiB", path, largest>>10)
	}
	return data, err
}

type fileReader struct {
	document
	Options
}

func parseFile(path string, data []byte, options Options) (file File, err error) {
	r := &fileReader{document{path: path}, options}
	if top := r.parse(data); top != nil {
		found := r.mapping(top, "the file", r.fileKeys(&file))
		for key, other := range map[string]string{"tls_cert": "tls_key", "tls_key": "tls_cert", "nats_cert": "nats_key", "nats_key": "nats_cert"} {
			if found[key] != nil && found[other] == nil {
				r.fail(found[key], fmt.Errorf("%s needs %s too", key, other))
			}
		}
	}
	return file, r.err()
}

func (r *fileReader) fileKeys(f *File) keys {
	all := keys{
		"listen": text(checked(&f.Listen, checkListen)),
		"media_port": text(func(value string) error {
			port, err := strconv.ParseUint(value, 10, 16)
			if f.MediaPort = uint16(port); err != nil {
				return errors.New("it must be a port from 0 to 65535")
			}
			return nil
		}),
		"public_ip": typed("an IP address", into(&f.PublicIP)),
		"hosts":     typed("a list of names, such as [captions.example.org]", checked(&f.Hosts, CheckHosts)),
		"origins": typed("a list of sites, such as [https://station.example]", func(list []string) (err error) {
			f.Origins, err = ParseOrigins(list)
			return err
		}),
		"operator_token": r.secret(r.SkipOperatorToken, checked(&f.OperatorToken, CheckToken)),
		"tls_cert":       r.local("tls_cert", &f.TLSCert),
		"tls_key":        r.local("tls_key", &f.TLSKey),
		"nats":           r.secret(r.SkipNATS, into(&f.NATS)),
		"store":          r.local("store", &f.Store),
		"keep": text(func(value string) (err error) {
			if f.Keep, err = time.ParseDuration(value); err != nil || f.Keep < time.Second {
				return errors.New("it must be a time of 1s or more, in s, m or h: a week is 168h")
			}
			return nil
		}),
		"source_ca":   r.local("source_ca", &f.SourceCA),
		"translator":  r.local("translator", &f.Translator),
		"packs":       r.local("packs", &f.Packs),
		"guess_words": typed("true or false", into(&f.GuessWords)),
		"channels":    func(list *yaml.Node) error { return r.channels(list, &f.Channels) },
	}
	maps.Copy(all, r.fleetKeys(&f.Fleet))
	return all
}

func (r *fileReader) channels(list *yaml.Node, channels *[]Channel) error {
	if list.Kind != yaml.SequenceNode {
		return errors.New("it must be a list, in which each channel starts with `- name: NAME`")
	}
	if len(list.Content) > MostChannels {
		return fmt.Errorf("there can be at most %d", MostChannels)
	}
	lines := map[string]int{}
	for _, node := range list.Content {
		channel := r.channel(node)
		if line, taken := lines[channel.Name]; taken && channel.Name != "" {
			r.fail(node, fmt.Errorf("there is already a channel called %.64s, at line %d", channel.Name, line))
		}
		lines[channel.Name], *channels = node.Line, append(*channels, channel)
	}
	return nil
}

func (r *fileReader) channel(node *yaml.Node) Channel {
	c, password, before := r.Defaults, "", len(r.problems)
	found := r.mapping(node, "a channel", r.channelKeys(&c, &password))
	// What is missing or at odds may only follow from a slip that has been reported.
	if len(r.problems) > before {
		return c
	}
	for _, key := range []string{"name", "source"} {
		if found[key] == nil {
			r.fail(node, fmt.Errorf("this channel needs a %s", key))
		}
	}
	if err := c.Check(); err != nil {
		r.fail(node, err)
	}
	if password != "" && c.Source != "" {
		address, err := url.Parse(c.Source)
		if err != nil || !isAddress(c.Source) || address.User.Username() == "" || strings.Contains(address.User.String(), ":") {
			r.fail(found["password"], errors.New("password needs a source with a user and no password of its own, as in rtsp://USER@HOST/PATH"))
			return c
		}
		address.User = url.UserPassword(address.User.Username(), password)
		c.Source = address.String()
	}
	return c
}

func (r *fileReader) channelKeys(c *Channel, password *string) keys {
	return keys{
		"name":  text(checked(&c.Name, CheckName)),
		"title": text(c.setTitle),
		"source": r.secret(r.SkipSources, func(source string) error {
			if c.Source = source; isAddress(source) {
				return checkAddress(source)
			}
			return r.locate("source", source, &c.Source)
		}),
		"password":     r.secret(r.SkipSources, into(password)),
		"video_stream": wholeNumber(checked(&c.VideoStream, checkVideoStream)),
		"glossary":     r.local("glossary", &c.Glossary),
		"dictionary":   r.local("dictionary", &c.Dictionary),
		"corrections":  r.local("corrections", &c.Corrections),
		"pack":         text(checked(&c.Pack, packs.CheckName)),
		"region": func(node *yaml.Node) error {
			if node.Kind == yaml.ScalarNode {
				return c.Region.UnmarshalText([]byte(node.Value))
			}
			return typed("a list of four numbers, such as [0.6, 0, 1, 1]", func(edges []float32) (err error) {
				c.Region, err = regionOf(edges)
				return err
			})(node)
		},
		"threshold": typed("a number such as 0.6", checked(&c.Threshold, CheckThreshold)),
		"delay": text(func(value string) (err error) {
			if seconds, bare := strconv.ParseFloat(value, 64); bare == nil {
				c.Delay, err = delayOf(seconds)
				return err
			}
			if c.Delay, err = time.ParseDuration(value); err != nil {
				return errors.New("it must be a time such as 8s or 2.5s")
			}
			return CheckDelay(c.Delay)
		}),
		"approval":     typed("true or false", into(&c.Approval)),
		"viewer_token": r.secret(r.SkipViewerTokens, checked(&c.ViewerToken, CheckToken)),
		"bsl":          typed("true or false", func(on bool) error { return into(&c.NoBSL)(!on) }),
		"scene":        typed("true or false", func(on bool) error { return into(&c.NoScene)(!on) }),
	}
}

// isAddress also takes a mistyped one, which must not be looked for as a file and then quoted with its password.
func isAddress(source string) bool {
	return strings.Contains(source, "://") || mistypedAddress.MatchString(source)
}

var mistypedAddress = regexp.MustCompile(`(?i)^rtsps?[:;/]|:.*@`)

func (r *fileReader) local(key string, place *string) func(*yaml.Node) error {
	return text(func(path string) error { return r.locate(key, path, place) })
}

func (r *fileReader) locate(key, path string, place *string) error {
	if path == "" {
		return errors.New("it is empty: give a path, or leave the key out")
	}
	if *place = r.beside(path); r.Try == nil {
		return nil
	}
	return r.Try(key, *place)
}

// beside takes a relative path from the file's folder, so that it does not matter where signwire is started.
func (r *fileReader) beside(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(r.path), path)
}

func checkListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return errors.New("it must be HOST:PORT, such as 127.0.0.1:8080")
	}
	return nil
}

var hostName = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$`)

// CheckHosts refuses what is more than a host's name, since it would never match one.
func CheckHosts(hosts []string) error {
	for _, host := range hosts {
		if !hostName.MatchString(host) {
			return errors.New("a host is a name alone, such as captions.example.org, with no scheme, port or *")
		}
	}
	return nil
}
