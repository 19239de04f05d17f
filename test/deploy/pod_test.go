package deploy

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/feedtest"
	"signwire/test/fleettest"
	"signwire/test/testkit"
)

const nodeName = "node-a"

type podSpec struct {
	Containers []container
	Volumes    []struct {
		Name      string
		ConfigMap *reference `yaml:"configMap"`
		EmptyDir  any        `yaml:"emptyDir"`
		Secret    *struct {
			Name  string `yaml:"secretName"`
			Items []struct{ Key, Path string }
		}
	}
}

type container struct {
	Image         string
	Command, Args []string
	Env           []variable
	EnvFrom       []struct {
		Secret reference `yaml:"secretRef"`
	} `yaml:"envFrom"`
	Ports []struct {
		Name   string
		Number string `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	Resources struct{ Limits map[string]string }
	Startup   probe `yaml:"startupProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type variable struct {
	Name, Value string
	From        struct {
		Secret *reference `yaml:"secretKeyRef"`
		Field  *struct {
			Path string `yaml:"fieldPath"`
		} `yaml:"fieldRef"`
	} `yaml:"valueFrom"`
}

type reference struct{ Name, Key string }

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

// node does a kubelet's work without containers. It changes two things in a pod's command, environment and config: a
// port becomes a free one, reached on loopback, and a mount's path goes under a folder of the pod's own.
type node struct {
	// The folder that stands for the images' /usr/local/bin.
	programs string
	// By pod and port.
	ports map[[2]string]string
}

func newNode(t *testing.T) *node {
	t.Helper()
	local := t.TempDir()
	n := &node{programs: filepath.Join(local, "bin"), ports: map[[2]string]string{}}
	require.NoError(t, os.Mkdir(n.programs, 0o700))
	require.NoError(t, os.Mkdir(filepath.Join(local, "lib"), 0o700))
	require.NoError(t, os.Symlink(testkit.Assets(t), filepath.Join(local, "lib", "signwire")))
	require.NoError(t, os.Symlink(fleettest.NATSServer(t), filepath.Join(n.programs, "nats-server")))
	require.NoError(t, os.Symlink("/bin/sh", filepath.Join(n.programs, "sh")))
	// A link would have the program look for its models beside the original.
	output(t, exec.Command("cp", fleettest.Program(t), n.programs))
	return n
}

func (n *node) port(t *testing.T, pod, port string) string {
	t.Helper()
	for key := [2]string{pod, port}; n.ports[key] == ""; {
		if _, free, _ := net.SplitHostPort(feedtest.FreeAddress(t)); !slices.Contains(slices.Collect(maps.Values(n.ports)), free) {
			n.ports[key] = free
		}
	}
	return n.ports[[2]string{pod, port}]
}

// launch runs a command with the environment that the Dockerfile and then a manifest give it.
func (n *node) launch(t *testing.T, image string, words, environment []string, mapped func(string) string) *fleettest.Service {
	t.Helper()
	if strings.HasPrefix(image, "signwire:") {
		environment = append(strings.Fields(regexp.MustCompile(`(?m)^ENV (.*)`).FindStringSubmatch(read(t, "Dockerfile"))[1]), environment...)
	}
	command := exec.Command(filepath.Join(n.programs, words[0]))
	command.Dir, command.Env = "/", []string{"PATH=" + n.programs + ":" + os.Getenv("PATH")}
	for _, word := range words[1:] {
		command.Args = append(command.Args, mapped(word))
	}
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		command.Env = append(command.Env, name+"="+mapped(value))
	}
	return fleettest.Launch(t, command)
}

type pod struct {
	*fleettest.Service
	metadata
	container
	// On loopback, by the ports' names.
	addresses map[string]string
}

// start runs one pod of a Deployment or a StatefulSet, and does not wait for it.
func (n *node) start(t *testing.T, all objects, workload object, ordinal int) *pod {
	t.Helper()
	template, root := workload.Spec.Template, t.TempDir()
	require.Len(t, template.Spec.Containers, 1)
	p := &pod{container: template.Spec.Containers[0], addresses: map[string]string{}, metadata: metadata{
		Name: fmt.Sprint(workload.Metadata.Name, "-", ordinal), Namespace: workload.Metadata.Namespace, Labels: template.Metadata.Labels,
	}}

	var pairs []string
	for _, port := range p.Ports {
		free := n.port(t, p.Name, port.Number)
		p.addresses[port.Name], pairs = "127.0.0.1:"+free, append(pairs, "0.0.0.0:"+port.Number, "0.0.0.0:"+free)
	}
	nats := all.find(t, "StatefulSet", "nats")
	service := all.find(t, "Service", nats.Spec.ServiceName).Metadata
	for i := range nats.Spec.Replicas {
		for _, port := range nats.Spec.Template.Spec.Containers[0].Ports {
			server := fmt.Sprint("nats-", i)
			pairs = append(pairs, fmt.Sprintf("%s.%s.%s.svc:%s", server, service.Name, service.Namespace, port.Number), "127.0.0.1:"+n.port(t, server, port.Number))
		}
	}
	for _, mount := range p.Mounts {
		pairs = append(pairs, mount.Path, root+mount.Path)
	}
	mapped := func(text string) string {
		if free, isPort := n.ports[[2]string{p.Name, text}]; isPort {
			return free
		}
		return strings.NewReplacer(pairs...).Replace(text)
	}

	for _, mount := range p.Mounts {
		require.NoError(t, os.MkdirAll(root+mount.Path, 0o700))
		for name, text := range volume(t, all, workload, mount.Name, mapped) {
			write(t, filepath.Join(root, mount.Path, name), text)
		}
	}
	environment, expand := p.environment(t, all)
	words := slices.Concat(p.Command, p.Args)
	for i := range words {
		words[i] = expand(words[i])
	}
	p.Service = n.launch(t, p.Image, words, environment, mapped)
	p.URL = "http://" + p.addresses["http"] + "/"
	return p
}

// environment follows Kubernetes: env overrides envFrom, and $(NAME) stands only for a variable that came before.
func (p *pod) environment(t *testing.T, all objects) (entries []string, expand func(string) string) {
	t.Helper()
	values := map[string]string{}
	expand = func(text string) string {
		return regexp.MustCompile(`\$\(\w+\)`).ReplaceAllStringFunc(text, func(use string) string {
			require.Contains(t, values, strings.Trim(use, "$()"))
			return values[strings.Trim(use, "$()")]
		})
	}
	for _, from := range p.EnvFrom {
		maps.Copy(values, secret(t, all, from.Secret.Name))
	}
	fields := map[string]string{"metadata.name": p.Name, "spec.nodeName": nodeName, "status.hostIP": "127.0.0.1"}
	for _, v := range p.Env {
		switch {
		case v.From.Secret != nil:
			values[v.Name] = secret(t, all, v.From.Secret.Name)[v.From.Secret.Key]
		case v.From.Field != nil:
			values[v.Name] = fields[v.From.Field.Path]
		default:
			values[v.Name] = expand(v.Value)
		}
		require.NotEmpty(t, values[v.Name], "%s of %s", v.Name, p.Name)
	}
	for name, value := range values {
		entries = append(entries, name+"="+value)
	}
	return entries, expand
}

func secret(t *testing.T, all objects, name string) map[string]string {
	t.Helper()
	values := map[string]string{}
	for key, encoded := range all.find(t, "Secret", name).Data {
		value, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		values[key] = string(value)
	}
	return values
}

// volume returns the files that a volume starts with.
func volume(t *testing.T, all objects, workload object, name string, mapped func(string) string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, v := range workload.Spec.Template.Spec.Volumes {
		switch {
		case v.Name != name:
			continue
		case v.ConfigMap != nil:
			for key, text := range all.find(t, "ConfigMap", v.ConfigMap.Name).Data {
				files[key] = mapped(text)
			}
		case v.Secret != nil && v.Secret.Items == nil:
			files = secret(t, all, v.Secret.Name)
		case v.Secret != nil:
			for _, item := range v.Secret.Items {
				files[item.Path] = secret(t, all, v.Secret.Name)[item.Key]
			}
		default:
			require.NotNil(t, v.EmptyDir, "the volume %s is of a kind that this test cannot make", name)
		}
		return files
	}
	require.True(t, slices.ContainsFunc(workload.Spec.VolumeClaimTemplates, func(claim object) bool { return claim.Metadata.Name == name }), "there is no volume %s", name)
	return files
}

// awaitProbes waits until each of the pod's probes passes.
func (p *pod) awaitProbes(t *testing.T) {
	t.Helper()
	for _, probe := range []probe{p.Startup, p.Liveness, p.Readiness} {
		require.Contains(t, p.addresses, probe.Get.Port)
		fleettest.AwaitOK(t, "http://"+p.addresses[probe.Get.Port]+probe.Get.Path)
	}
}
