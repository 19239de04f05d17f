package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"signwire/ingest"
	"signwire/ingest/sources"
	"signwire/internal/bus"
	"signwire/internal/inference"
	"signwire/internal/secret"
	"signwire/services/fleet/registry"
	"signwire/services/live"
	"signwire/services/packs"
	"signwire/services/pipeline"
	"signwire/services/settings"
	"signwire/services/translator/translation"
)

const (
	defaultListen  = "127.0.0.1:8080"
	defaultChannel = "main"

	// Tokens have no flags, because every user of a machine can read a command line.
	operatorTokenVariable = "SIGNWIRE_OPERATOR_TOKEN"
	viewerTokenVariable   = "SIGNWIRE_VIEWER_TOKEN"
)

// liveFlags are shared by run and serve. Those of the process override the file, and those of a channel are its defaults.
type liveFlags struct {
	Config      string        `env:"SIGNWIRE_CONFIG" placeholder:"FILE" help:"A YAML file that lists the channels."`
	NATS        string        `name:"nats" env:"SIGNWIRE_NATS" placeholder:"URL" help:"The NATS servers, separated by commas. They need JetStream (default: an embedded one for run, and nats://127.0.0.1:4222 for serve)."`
	Keep        time.Duration `env:"SIGNWIRE_KEEP" placeholder:"DURATION" help:"How long the record of captions is kept (default: as before, and at first 2160h, which is 90 days)."`
	ShortenKeep bool          `help:"Agree that a --keep shorter than the record's deletes what is older, for good."`
	Listen      string        `env:"SIGNWIRE_LISTEN" placeholder:"HOST:PORT" help:"Where HTTP is served (default: 127.0.0.1:8080 for the page, and otherwise any free port). Beyond loopback, set SIGNWIRE_OPERATOR_TOKEN."`
	Host        []string      `env:"SIGNWIRE_HOST" placeholder:"NAME" help:"The name by which signwire, or a proxy in front, is reached."`
	Origin      []string      `env:"SIGNWIRE_ORIGIN" placeholder:"SITE" help:"Another site whose pages may watch, such as https://station.example, or * for any."`
	TLSCert     string        `name:"tls-cert" env:"SIGNWIRE_TLS_CERT" placeholder:"FILE" help:"Serve HTTPS with this certificate chain, in PEM."`
	TLSKey      string        `name:"tls-key" env:"SIGNWIRE_TLS_KEY" placeholder:"FILE" help:"The certificate's key, in PEM."`
	MediaPort   uint16        `env:"SIGNWIRE_MEDIA_PORT" placeholder:"PORT" help:"The UDP and TCP port for viewers' video (default: any free port)."`
	PublicIP    netip.Addr    `name:"public-ip" env:"SIGNWIRE_PUBLIC_IP" placeholder:"ADDRESS" help:"Where viewers reach the media port, when this machine is behind NAT."`
	SourceCA    string        `name:"source-ca" env:"SIGNWIRE_SOURCE_CA" placeholder:"FILE" help:"PEM certificates to trust for rtsps:// sources, beside the system's."`
	Delay       time.Duration `placeholder:"DURATION" help:"Hold the picture back by up to 15s, so that a sentence shows while it is signed."`
	Threshold   float32       `default:"0.5" placeholder:"CONFIDENCE" help:"Show no word under this confidence, from 0.5 to 1 (default: ${default})."`
	Approval    bool          `help:"Show only the sentences that the operator approves within the delay."`
	Corrections string        `placeholder:"DIR" help:"Save each sentence that the operator corrects there, with the signer's poses, for training."`
	videoStreamFlag
	fleetFlags
	readingFlags
}

// config joins the flags, the environment and the file, and reads only the secrets that the stages need.
func (f liveFlags) config(out *console, stages ...string) (c live.Config, err error) {
	defaults, err := f.defaults()
	if err != nil {
		return c, err
	}
	token, err := tokenFrom(operatorTokenVariable)
	if err != nil {
		return c, err
	}
	var file settings.File
	captions := slices.Contains(stages, pipeline.Captioner)
	if f.Config != "" {
		options := settings.Options{
			Defaults: defaults, SkipSources: !slices.Contains(stages, pipeline.Ingest), SkipViewerTokens: !captions,
			SkipOperatorToken: token != "" || !captions && f.Listen == "", SkipNATS: f.NATS != "",
		}
		if file, err = settings.Load(f.Config, options); err != nil {
			return c, err
		}
	}
	// Only the captioner has a page. The others take any free port, so that all of them can share a machine and a file.
	if !captions {
		file.Listen, file.TLSCert, file.TLSKey = "127.0.0.1:0", "", ""
	}
	f.Translator, f.GuessWords = cmp.Or(f.Translator, file.Translator), f.GuessWords || file.GuessWords
	c = live.Config{
		Stages: stages, Declared: registry.Declared{Channels: file.Channels, Defaults: defaults},
		NATS: cmp.Or(f.NATS, file.NATS), Store: bus.Store{Folder: file.Store, Config: f.Config, Keep: cmp.Or(f.Keep, file.Keep), ShortenKeep: f.ShortenKeep},
		Listen: cmp.Or(f.Listen, file.Listen, defaultListen), TLSCert: cmp.Or(f.TLSCert, file.TLSCert), TLSKey: cmp.Or(f.TLSKey, file.TLSKey),
		Hosts: slices.Concat(f.Host, file.Hosts), OperatorToken: cmp.Or(token, file.OperatorToken),
		MediaPort: cmp.Or(f.MediaPort, file.MediaPort), PublicIP: cmp.Or(f.PublicIP, file.PublicIP), Device: inference.Device(f.Device),
		Packs:       cmp.Or(f.Packs, packs.Folder(file.Packs)),
		Translation: func(channel settings.Channel) (translation.Settings, error) { return f.translationOf(channel, out) },
	}
	if c.SecretKey, err = tokenFrom(secret.KeyVariable); err != nil {
		return c, err
	}
	if c.Origins, err = settings.ParseOrigins(slices.Concat(f.Origin, file.Origins)); err != nil {
		return c, fmt.Errorf("--origin: %w", err)
	}
	if err := f.apply(file.Fleet, &c); err != nil {
		return c, err
	}
	if slices.Contains(stages, pipeline.Ingest) {
		if c.Authorities, err = ingest.Authorities(cmp.Or(f.SourceCA, file.SourceCA)); err != nil {
			return c, err
		}
	}
	return c, c.Check()
}

func (f liveFlags) defaults() (c settings.Channel, err error) {
	c = f.channel()
	c.Delay, c.Threshold, c.Approval, c.Corrections = f.Delay, f.Threshold, f.Approval, f.Corrections
	c.VideoStream = int(f.VideoStream)
	c.ViewerToken, err = tokenFrom(viewerTokenVariable)
	return c, cmp.Or(err, settings.CheckDelay(c.Delay), settings.CheckThreshold(c.Threshold), c.Check(), settings.CheckHosts(f.Host))
}

func tokenFrom(variable string) (string, error) {
	token := os.Getenv(variable)
	if err := settings.CheckToken(token); token != "" && err != nil {
		return "", fmt.Errorf("%s: %w", variable, err)
	}
	return token, nil
}

// declare adds the channel that the command line describes, unless the file's are all that is asked for.
func (f liveFlags) declare(ctx context.Context, c *live.Config, name, source string) error {
	if f.Config != "" && source == "" {
		if f.Region.Box() != nil {
			return errors.New("--region is for the source on the command line: give the file's channels their own")
		}
		return nil
	}
	if slices.ContainsFunc(c.Channels, func(declared settings.Channel) bool { return declared.Name == name }) {
		return fmt.Errorf("%s already has a channel called %s: leave out the source, on the command line or in SIGNWIRE_SOURCE", f.Config, name)
	}
	channel := c.Defaults
	channel.Name, channel.Source, channel.Region = name, source, f.Region
	c.Channels = append(c.Channels, channel)
	if !slices.Contains(c.Stages, pipeline.Ingest) {
		return nil
	}
	// A slip in what was just typed stops the process. A file's channel that cannot start is only down.
	_, err := sources.Open(ctx, source, ingest.Options{Stream: channel.VideoStream, Authorities: c.Authorities})
	return err
}

// announce says where the console is. A token goes only to a terminal, since anything else is a log.
func announce(out *console, started live.Started) {
	file, isFile := out.stdout.(*os.File)
	switch {
	case started.Token == "":
		_, _ = fmt.Fprintf(out.stdout, "Operate at %sconsole\n", started.Address)
	case isFile && term.IsTerminal(int(file.Fd())):
		_, _ = fmt.Fprintf(out.stdout, "Operate at %sconsole#token=%s\n", started.Address, started.Token)
	default:
		_, _ = fmt.Fprintf(out.stdout, "Operate at %sconsole with the token in %s\n", started.Address, started.TokenFile)
	}
}

// unlessStopped drops the error of a service that was asked to stop, such as that of a start cut short.
func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
