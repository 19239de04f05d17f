package inference

import (
	"cmp"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	ort "github.com/yalue/onnxruntime_go"
)

// open stands in for testkit, which imports this package.
func open(t *testing.T, device Device, log *slog.Logger) (*Runtime, error) {
	t.Helper()
	runtime, err := Open(assets(), device, log)
	if err == nil {
		t.Cleanup(func() { _ = runtime.Close() })
	}
	return runtime, err
}

func assets() string { return cmp.Or(os.Getenv("SIGNWIRE_ASSETS"), "../../lib/signwire") }

func startPoolOnCPU(t *testing.T, model *Model) {
	t.Helper()
	graph, err := os.ReadFile(filepath.Join(assets(), "models", "hand_region.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	model.pool = startPool(model, func() (*ort.DynamicAdvancedSession, error) {
		return openSession(graph, []string{"image"}, []string{"points"}, CPU)
	})
}

func regionModel(t *testing.T) *Model {
	t.Helper()
	runtime, err := open(t, CPU, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	model, err := runtime.LoadAsset("hand_region", "points")
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// stripes is a batch that differs from row to row and from seed to seed.
func stripes(model *Model, seed, rows int) *Batch {
	batch := model.NewBatch()
	batch.Resize(rows)
	for row := range rows {
		input := batch.Input(0, row)
		for i := range input {
			input[i] = float32(i/(7+5*seed+row)%2) / 2
		}
	}
	return batch
}

func TestPoolGivesEachCallerItsOwnRows(t *testing.T) {
	model := regionModel(t)
	sizes := []int{1, 2, 3, 2, 35}
	var alone, pooled []*Batch
	for seed, rows := range sizes {
		alone, pooled = append(alone, stripes(model, seed, rows)), append(pooled, stripes(model, seed, rows))
		if err := alone[seed].Run(); err != nil {
			t.Fatal(err)
		}
	}

	startPoolOnCPU(t, model)
	var callers sync.WaitGroup
	for _, batch := range pooled {
		callers.Go(func() {
			if err := batch.Run(); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	for caller, rows := range sizes {
		for row := range rows {
			got, want := pooled[caller].Output(0, row), alone[caller].Output(0, row)
			for i := range want {
				if math.Abs(float64(got[i]-want[i])) > 1e-2 {
					t.Errorf("caller %d, row %d: got %v, want %v", caller, row, got, want)
				}
			}
		}
	}
	if alone[0].Output(0, 0)[0] == alone[1].Output(0, 0)[0] {
		t.Error("the inputs are too alike to show a mix-up")
	}
}

func TestPoolRunsOnlyItsOwnSizes(t *testing.T) {
	model := regionModel(t)
	startPoolOnCPU(t, model)
	for _, rows := range []int{1, 3, 2, 5, 8} {
		batch := stripes(model, 0, rows)
		if err := batch.Run(); err != nil || batch.Output(0, rows-1)[0] == 0 {
			t.Fatalf("%d rows gave %v and %v", rows, batch.Output(0, rows-1), err)
		}
	}
	if opened := slices.Sorted(maps.Keys(model.pool.sessions)); !slices.Equal(opened, []int{2, 8}) {
		t.Errorf("the pool has sessions for %v rows", opened)
	}
}

func TestDeviceChoiceIsExplained(t *testing.T) {
	var logged strings.Builder
	runtime, err := open(t, Auto, slog.New(slog.NewTextHandler(&logged, nil)))
	if err != nil {
		t.Fatal(err)
	}
	if runtime.device == CUDA {
		t.Skip("skipped: this machine has a usable GPU")
	}
	_, err = open(t, CUDA, slog.New(slog.DiscardHandler))
	if err == nil {
		t.Fatal("cuda opened where auto found no GPU")
	}
	missing := strings.TrimPrefix(err.Error(), "device cuda: ")
	if !strings.Contains(logged.String(), "device=cpu") || !strings.Contains(logged.String(), missing[:20]) {
		t.Errorf("auto logged %q, and cuda failed with %q", logged.String(), err)
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	runtime, err := open(t, CPU, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := runtime.LoadAsset("absent", "points"); err == nil || !strings.Contains(err.Error(), "model absent") {
		t.Errorf("a missing model gives %v", err)
	}
	if _, err := runtime.LoadAsset("hand_region", "toes"); err == nil || !strings.Contains(err.Error(), `no tensor "toes"`) {
		t.Errorf("a missing output gives %v", err)
	}
	if _, err := runtime.Load("junk", []byte("junk"), nil, nil); err == nil || !strings.Contains(err.Error(), "model junk") {
		t.Errorf("a damaged model gives %v", err)
	}
}

func TestADeviceIsProvedByARun(t *testing.T) {
	runtime, err := open(t, Auto, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	if err := prove(CPU); err != nil {
		t.Errorf("the CPU failed its proof: %v", err)
	}
	if err := prove(CUDA); (err == nil) != (runtime.device == CUDA) {
		t.Errorf("auto chose %s, and the GPU's proof gave %v", runtime.device, err)
	}
}
