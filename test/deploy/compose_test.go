package deploy

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"signwire/test/fleettest"
)

// As for a pod, only ports and the paths of mounts are changed.
func TestComposeServicesCaptionTheBulletin(t *testing.T) {
	needsValidate(t)
	_, err := tool(t, "docker-compose", "config").Output()
	require.Error(t, err, "there is no default token")

	config := tool(t, "docker-compose", "config", "--format", "json")
	config.Env = append(config.Env, "SIGNWIRE_OPERATOR_TOKEN="+fleettest.OperatorToken)
	var project struct {
		Services map[string]struct {
			Image               string
			Entrypoint, Command []string
			Environment         map[string]string
			Tmpfs               []string
			Volumes             []struct{ Target string }
			Ports               []struct{ Published string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(output(t, config)), &project))
	require.ElementsMatch(t, append([]string{"nats", "bulletin"}, stages...), slices.Collect(maps.Keys(project.Services)))
	var entrypoint []string
	require.NoError(t, json.Unmarshal([]byte(regexp.MustCompile(`ENTRYPOINT (.*)`).FindStringSubmatch(read(t, "Dockerfile"))[1]), &entrypoint))

	host, running := newNode(t), map[string]*fleettest.Service{}
	address := regexp.MustCompile(`([\w.]+):(\d{4})|^\d{4}$`)
	for name, service := range project.Services {
		mounts := map[string]string{}
		for _, path := range service.Tmpfs {
			mounts[path] = t.TempDir()
		}
		for _, volume := range service.Volumes {
			mounts[volume.Target] = t.TempDir()
		}
		mapped := func(text string) string {
			if dir, mounted := mounts[text]; mounted {
				return dir
			}
			return address.ReplaceAllStringFunc(text, func(found string) string {
				switch other, port, named := strings.Cut(found, ":"); {
				case !named:
					return host.port(t, name, found)
				case other == "0.0.0.0":
					return other + ":" + host.port(t, name, port)
				default:
					require.Contains(t, project.Services, other)
					return "127.0.0.1:" + host.port(t, other, port)
				}
			})
		}
		var environment []string
		for variable, value := range service.Environment {
			environment = append(environment, variable+"="+value)
		}
		if service.Entrypoint == nil {
			service.Entrypoint = entrypoint
		}
		running[name] = host.launch(t, service.Image, slices.Concat(service.Entrypoint, service.Command), environment, mapped)
	}

	captioner, published := running["captioner"], project.Services["captioner"].Ports
	captioner.URL = "http://127.0.0.1:" + host.port(t, "captioner", published[0].Published) + "/"
	fleettest.AwaitOK(t, captioner.URL+"readyz")
	viewer := captioner.Watch(t, "main")
	require.Contains(t, viewer.Answer, "127.0.0.1 "+host.port(t, "captioner", published[1].Published))
	t.Log(viewer.Captions.Await(t, "a caption", fleettest.Object.FinalCue).Text)
	for name, service := range running {
		require.True(t, service.Running(), "%s has ended", name)
	}
}
