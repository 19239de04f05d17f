package deploy

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"signwire/test/fleettest"
	"signwire/test/testkit"
)

var validate = flag.Bool("validate", false, "also run the tests that need the programs of make validate")

var stages = []string{"ingest", "tracker", "fsdetect", "scene", "translator", "captioner"}

func TestMain(m *testing.M) { fleettest.Main(m) }

func needsValidate(t *testing.T) {
	t.Helper()
	if !*validate {
		t.Skip("skipped: make validate runs this")
	}
}

// object has the fields that the tests read, of any kind of Kubernetes object.
type object struct {
	Kind     string
	Metadata metadata
	Data     map[string]string
	Spec     struct {
		Replicas int
		Template struct {
			Metadata metadata
			Spec     podSpec
		}
		ServiceName          string   `yaml:"serviceName"`
		VolumeClaimTemplates []object `yaml:"volumeClaimTemplates"`
		networkPolicy        `yaml:",inline"`
	}
}

type metadata struct {
	Name, Namespace string
	Labels          map[string]string
}

type objects []object

func (all objects) find(t *testing.T, kind, name string) object {
	t.Helper()
	at := slices.IndexFunc(all, func(o object) bool { return o.Kind == kind && o.Metadata.Name == name })
	require.GreaterOrEqual(t, at, 0, "there is no %s called %s", kind, name)
	return all[at]
}

func parse(t *testing.T, text string) (all objects) {
	t.Helper()
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var next object
		err := decoder.Decode(&next)
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err)
		all = append(all, next)
	}
}

func render(t *testing.T, dir string) objects {
	t.Helper()
	return parse(t, output(t, tool(t, "kubectl", "kustomize", dir)))
}

// behindNAT makes the overlay that docs/fleet.md gives for nodes behind NAT.
func behindNAT(t *testing.T, node, address string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	k8s, err := filepath.Rel(dir, inCheckout("k8s"))
	require.NoError(t, err)
	write(t, filepath.Join(dir, "kustomization.yaml"), `
resources: ["`+k8s+`/overlays/cpu"]
components: ["`+k8s+`/components/node-addresses"]
configMapGenerator:
  - {name: node-addresses, namespace: signwire, literals: [`+node+`=`+address+`]}
`)
	return dir
}

func makeSecrets(t *testing.T, source string) string {
	t.Helper()
	script := exec.CommandContext(t.Context(), inCheckout("k8s/secrets.sh"))
	script.Env = append(os.Environ(), "MAIN_SOURCE="+source)
	return output(t, script)
}

// tool prepares one of the programs that set-up gets, in the checkout's folder.
func tool(t *testing.T, name string, arguments ...string) *exec.Cmd {
	t.Helper()
	path := inCheckout(".tools/bin/" + name)
	require.FileExists(t, path, "make test and make validate get what their tests need")
	command := exec.Command(path, arguments...)
	command.Dir, command.Env = testkit.Root(), []string{"HOME=" + t.TempDir()}
	return command
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var complaints bytes.Buffer
	command.Stderr = &complaints
	text, err := command.Output()
	require.NoError(t, err, "%s\n%s%s", command.Args, text, &complaints)
	return string(text)
}

func inCheckout(path string) string { return filepath.Join(testkit.Root(), path) }

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(inCheckout(path))
	require.NoError(t, err)
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestTheGPUOverlayChangesOnlyTheTracker(t *testing.T) {
	cpu, gpu := render(t, "k8s/overlays/cpu"), render(t, "k8s/overlays/gpu")
	require.Len(t, gpu, len(cpu))
	for _, o := range cpu {
		if o.Kind != "Deployment" || o.Metadata.Name != "tracker" {
			require.Equal(t, o, gpu.find(t, o.Kind, o.Metadata.Name))
		}
	}
	tracker := gpu.find(t, "Deployment", "tracker").Spec.Template.Spec.Containers[0]
	require.Equal(t, "signwire:cuda", tracker.Image)
	require.Equal(t, "1", tracker.Resources.Limits["nvidia.com/gpu"])
	require.Contains(t, tracker.Env, variable{Name: "SIGNWIRE_DEVICE", Value: "cuda"})
	require.Contains(t, tracker.Env, variable{Name: "LD_LIBRARY_PATH", Value: "/usr/local/nvidia/lib64"})
}

func TestTheNATSImageIsTheReleaseThatTheTestsRun(t *testing.T) {
	_, rest, _ := strings.Cut(read(t, "go.mod"), "nats-server/v2 v")
	image := "image: nats:" + strings.Fields(rest)[0] + "-"
	require.Contains(t, read(t, "k8s/base/nats.yaml"), image)
	require.Contains(t, read(t, "compose.yaml"), image)
}

func TestTheShippedNATSSyncsEachMessage(t *testing.T) {
	require.Regexp(t, `(?ms)^jetstream \{[^}]*^  sync_interval: always$`, read(t, "k8s/base/nats.conf"))
}
