package inference

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	ort "github.com/yalue/onnxruntime_go"
	"golang.org/x/sys/cpu"
)

// Device is where models run.
type Device string

// The devices that a user can ask for. Auto takes a GPU when one is usable.
const (
	Auto Device = "auto"
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// chooseDevice resolves what the user asked for, and says why.
func chooseDevice(asked Device, assets string) (device Device, reason string, err error) {
	switch asked {
	case CPU:
		return CPU, "asked for", nil
	case CUDA:
		if err := checkCUDA(assets); err != nil {
			return "", "", fmt.Errorf("device cuda: %w", err)
		}
		return CUDA, "asked for", nil
	case Auto:
		if missing := checkCUDA(assets); missing != nil {
			return CPU, missing.Error(), nil
		}
		return CUDA, "the GPU ran a trial model", nil
	default:
		return "", "", fmt.Errorf("device %q is not auto, cpu or cuda", asked)
	}
}

// precision is the number format of a device's models. Every CPU has the same, so that a signer is read alike on all.
func (d Device) precision() string {
	if d == CUDA {
		return "fp16"
	}
	return "int8"
}

// checkCUDA names the first thing that is missing for a GPU.
func checkCUDA(assets string) error {
	_, nativeErr := os.Stat("/dev/nvidiactl")
	_, wslErr := os.Stat("/dev/dxg")
	if nativeErr != nil && wslErr != nil {
		return errors.New("no NVIDIA GPU or driver (/dev/nvidiactl is missing)")
	}
	if _, err := os.Stat(filepath.Join(assets, "libonnxruntime_providers_cuda.so")); err != nil {
		return fmt.Errorf("%s has no CUDA provider: run make build on the machine with the GPU", assets)
	}
	if err := prove(CUDA); err != nil {
		return fmt.Errorf("the GPU cannot run a model, which usually means that its driver is missing or too old: %w", err)
	}
	return nil
}

// sessionOptions gives a session one thread that never spins, so that channels share the cores fairly.
func sessionOptions(device Device) (*ort.SessionOptions, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	err = errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetInterOpNumThreads(1),
		options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"),
		options.AddSessionConfigEntry("session.inter_op.allow_spinning", "0"),
	)
	// On an x86 CPU that lacks VNNI, int8 sums saturate unless this is set, and a hand's points move by several pixels.
	// With VNNI the sums are the same either way, and the setting only doubles the time.
	if err == nil && !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI {
		err = options.AddSessionConfigEntry("session.x64quantprecision", "1")
	}
	if err == nil && device == CUDA {
		err = appendCUDA(options)
	}
	if err != nil {
		return nil, errors.Join(err, options.Destroy())
	}
	return options, nil
}

func appendCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	// The default search times every algorithm again for each new batch size.
	err = cuda.Update(map[string]string{"cudnn_conv_algo_search": "HEURISTIC"})
	if err == nil {
		err = options.AppendExecutionProviderCUDA(cuda)
	}
	return errors.Join(err, cuda.Destroy())
}
