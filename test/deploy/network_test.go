package deploy

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type networkPolicy struct {
	Pods            selector `yaml:"podSelector"`
	Types           []string `yaml:"policyTypes"`
	Ingress, Egress []struct {
		From, To []peer
		Ports    []portRange
	}
}

type selector struct {
	Labels map[string]string `yaml:"matchLabels"`
}

type peer struct {
	Pods       *selector `yaml:"podSelector"`
	Namespaces *selector `yaml:"namespaceSelector"`
	Addresses  *struct {
		CIDR   string
		Except []string
	} `yaml:"ipBlock"`
}

type port struct {
	Protocol string
	Port     int
}

type portRange struct {
	port    `yaml:",inline"`
	EndPort int `yaml:"endPort"`
}

func (p port) within(r portRange) bool {
	return p.Protocol == r.Protocol && p.Port >= r.Port && p.Port <= max(r.Port, r.EndPort)
}

// party is a pod of signwire's namespace, a pod of another, or an address outside the cluster.
type party struct {
	pod, namespace map[string]string
	address        string
}

func (s selector) selects(labels map[string]string) bool {
	for name, value := range s.Labels {
		if labels[name] != value {
			return false
		}
	}
	return labels != nil
}

func (p peer) includes(other party) bool {
	within := func(prefix string) bool {
		return netip.MustParsePrefix(prefix).Contains(netip.MustParseAddr(other.address))
	}
	switch {
	case p.Addresses != nil:
		return other.address != "" && within(p.Addresses.CIDR) && !slices.ContainsFunc(p.Addresses.Except, within)
	case p.Namespaces != nil:
		return p.Namespaces.selects(other.namespace)
	default:
		return p.Pods.selects(other.pod)
	}
}

// lets reads the policies as their specification says: once one selects a pod, only what some rule names gets through.
func (all objects) lets(direction string, own, other party, on port) bool {
	isolated := false
	for _, o := range all {
		if o.Kind != "NetworkPolicy" || !o.Spec.Pods.selects(own.pod) || !slices.Contains(o.Spec.Types, direction) {
			continue
		}
		isolated = true
		rules := o.Spec.Ingress
		if direction == "Egress" {
			rules = o.Spec.Egress
		}
		for _, rule := range rules {
			peers := slices.Concat(rule.From, rule.To)
			if (peers == nil || slices.ContainsFunc(peers, func(p peer) bool { return p.includes(other) })) && (rule.Ports == nil || slices.ContainsFunc(rule.Ports, on.within)) {
				return true
			}
		}
	}
	return !isolated
}

func TestTheNetworkPoliciesAllowJustWhatIsNeeded(t *testing.T) {
	all := render(t, "k8s/overlays/cpu")
	parties := map[string]party{
		"nats":       {pod: all.find(t, "StatefulSet", "nats").Spec.Template.Metadata.Labels},
		"dns":        {namespace: map[string]string{"kubernetes.io/metadata.name": "kube-system"}},
		"proxy":      {namespace: map[string]string{"signwire/ingress": "true"}},
		"monitoring": {namespace: map[string]string{"signwire/monitoring": "true"}},
		"neighbour":  {namespace: map[string]string{}},
		"outside":    {address: "203.0.113.7"},
		"node-dns":   {address: "169.254.20.10"},
		"link-local": {address: "169.254.0.1"},
	}
	type flow struct {
		from, to string
		on       port
	}
	tcp := func(number int) port { return port{"TCP", number} }
	needed := []flow{
		{"nats", "nats", tcp(6222)},
		{"ingest", "outside", tcp(554)}, {"proxy", "captioner", tcp(8080)}, {"captioner", "monitoring", tcp(4318)},
	}
	for _, stage := range stages {
		parties[stage] = party{pod: all.find(t, "Deployment", stage).Spec.Template.Metadata.Labels}
		needed = append(needed, flow{stage, "nats", tcp(4222)}, flow{"monitoring", stage, tcp(8080)})
	}
	for _, on := range []port{tcp(80), tcp(443), tcp(1935), {"UDP", 9000}, {"UDP", 30189}} {
		needed = append(needed, flow{"ingest", "outside", on}, flow{"captioner", "outside", on})
	}

	media := []port{tcp(30189), {"UDP", 30189}}
	for fromName, from := range parties {
		for toName, to := range parties {
			if from.pod == nil && to.pod == nil {
				continue
			}
			for _, on := range append([]port{tcp(53), {"UDP", 53}, {"UDP", 123}, {"UDP", 9000}, tcp(80), tcp(443), tcp(554), tcp(1935), tcp(4222), tcp(4318), tcp(6222), tcp(8080), tcp(8222)}, media...) {
				want := slices.Contains(needed, flow{fromName, toName, on}) || from.pod == nil && toName == "captioner" && slices.Contains(media, on)
				want = want || to.pod == nil && on.Port == 53
				require.Equal(t, want, all.lets("Egress", from, to, on) && all.lets("Ingress", to, from, on), "from %s to %s on %v", fromName, toName, on)
			}
		}
	}
}
