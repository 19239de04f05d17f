package command

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signwire/internal/bus"
	"signwire/services/live"
	"signwire/services/settings"
)

// fleetFlags are for a process that is one replica among several. A pointer tells a zero that was given from none.
type fleetFlags struct {
	Replica      string         `env:"SIGNWIRE_REPLICA" placeholder:"NAME" help:"This process's name among the replicas (default: the host's name and a random part)."`
	Capacity     *int           `env:"SIGNWIRE_CAPACITY" placeholder:"N" help:"The most channels that this process takes, for each of its stages (default: 0, for no limit)."`
	Drain        *time.Duration `env:"SIGNWIRE_DRAIN" placeholder:"DURATION" help:"The longest that a stop may take to hand channels and viewers to other replicas (default: 20s)."`
	TrustedProxy []string       `env:"SIGNWIRE_TRUSTED_PROXY" placeholder:"CIDR" help:"The addresses or networks of the proxies in front, whose X-Forwarded-For is believed."`
	NATSReplicas *int           `name:"nats-replicas" env:"SIGNWIRE_NATS_REPLICAS" placeholder:"N" help:"How many NATS servers keep each stream and bucket (default: 3 in a cluster, and else 1)."`
	NATSCreds    string         `name:"nats-creds" env:"SIGNWIRE_NATS_CREDS" placeholder:"FILE" help:"A NATS credentials file."`
	NATSCA       string         `name:"nats-ca" env:"SIGNWIRE_NATS_CA" placeholder:"FILE" help:"PEM certificates to trust for NATS."`
	NATSCert     string         `name:"nats-cert" env:"SIGNWIRE_NATS_CERT" placeholder:"FILE" help:"A client certificate for NATS, in PEM."`
	NATSKey      string         `name:"nats-key" env:"SIGNWIRE_NATS_KEY" placeholder:"FILE" help:"That certificate's key, in PEM."`
}

// apply lays the flags over what the file says.
func (f fleetFlags) apply(file settings.Fleet, c *live.Config) (err error) {
	c.Replica = cmp.Or(f.Replica, file.Replica)
	c.Capacity, c.Replicas = *cmp.Or(f.Capacity, &file.Capacity), *cmp.Or(f.NATSReplicas, &file.NATSReplicas)
	c.Drain = *cmp.Or(f.Drain, file.Drain, new(settings.DefaultDrain))
	c.NATSFiles = bus.Files{
		Creds: cmp.Or(f.NATSCreds, file.NATSCreds), CA: cmp.Or(f.NATSCA, file.NATSCA),
		Cert: cmp.Or(f.NATSCert, file.NATSCert), Key: cmp.Or(f.NATSKey, file.NATSKey),
	}
	proxies, err := settings.ParseProxies(f.TrustedProxy)
	c.Proxies = slices.Concat(proxies, file.Proxies)
	if f.Replica != "" {
		err = cmp.Or(err, settings.CheckReplica(f.Replica))
	}
	if f.NATSReplicas != nil {
		err = cmp.Or(err, settings.CheckNATSReplicas(c.Replicas))
	}
	return cmp.Or(err, settings.CheckCapacity(c.Capacity), settings.CheckDrain(c.Drain))
}

// runUntilDrained has the process drain once ctx is done.
func runUntilDrained(ctx context.Context, process live.Config, out *console) error {
	process.Draining = ctx.Done()
	return unlessStopped(ctx, live.Run(context.WithoutCancel(ctx), process, out.log))
}
