package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Raised when the code here changes what a step leaves in its folder.
const layoutVersion = "2"

// assets gets ffmpeg and fills lib/signwire. Each step's folder is laid out as its part of lib/signwire.
func (s *setup) assets(ctx context.Context, complete bool) error {
	cuda, err := wantsCUDA(os.Getenv("SIGNWIRE_DEVICE"), s.arch, "/")
	if err != nil {
		return err
	}
	if err := s.ensureProgram(ctx, ffmpeg()); err != nil {
		return err
	}
	banner, err := output(ctx, "ffmpeg", "-version")
	if err := errors.Join(err, checkFFmpeg(banner)); err != nil {
		return err
	}
	encoders, err := output(ctx, "ffmpeg", "-v", "error", "-encoders")
	if err := errors.Join(err, checkEncoders(encoders)); err != nil {
		return err
	}
	steps, err := s.conversions(ctx)
	if err != nil {
		return err
	}
	files, err := s.gather(ctx, steps, complete)
	if err != nil {
		return err
	}
	for _, w := range runtimeWheels(s.arch, cuda) {
		if _, err := s.addFromWheel(ctx, files, w, libraryName, licenceName(w)); err != nil {
			return err
		}
	}
	unlock, err := s.cache.lock(ctx, "checkout")
	if err != nil {
		return err
	}
	defer unlock()
	return files.mirror(s.path("lib", "signwire"))
}

// gather gives the files of some steps. Unless they must be complete, it leaves out a model that the hub does not give.
func (s *setup) gather(ctx context.Context, steps []step, complete bool) (fileSet, error) {
	files := fileSet{}
	for _, next := range steps {
		dir, err := s.cache.ensure(ctx, next)
		if errors.Is(err, errHub) && !complete && ctx.Err() == nil {
			s.cache.say("WARNING: %v\n    signwire will run without its %s model, and say so. To add it, build again once the hub\n"+
				"    can be reached, or set HF_ENDPOINT or SIGNWIRE_MODELS: see docs/install.md.", err, next.name)
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := files.addTree(dir); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// wantsCUDA decides between ONNX Runtime's two builds, by what the user asked for and the devices under root.
func wantsCUDA(device, arch, root string) (bool, error) {
	switch device {
	case "cpu":
		return false, nil
	case "cuda":
		if arch != "amd64" {
			return false, fmt.Errorf("SIGNWIRE_DEVICE is cuda, but ONNX Runtime %s has no CUDA build for %s", onnxRuntimeVersion, arch)
		}
		return true, nil
	case "", "auto":
		// The device file appears only once something has used the driver. WSL has neither.
		for _, sign := range []string{"dev/nvidiactl", "proc/driver/nvidia/version", "usr/lib/wsl/lib/libcuda.so.1"} {
			if exists(filepath.Join(root, sign)) {
				return arch == "amd64", nil
			}
		}
		return false, nil
	default:
		return false, fmt.Errorf("SIGNWIRE_DEVICE is %q, not auto, cpu or cuda", device)
	}
}

// addFromWheel adds those members of a wheel that some function gives a name, and returns the wheel's folder.
func (s *setup) addFromWheel(ctx context.Context, files fileSet, w wheel, namers ...func(member string) string) (string, error) {
	dir, err := s.wheelFiles(ctx, w)
	if err != nil {
		return "", err
	}
	members := fileSet{}
	if err := members.addTree(dir); err != nil {
		return "", err
	}
	// Sorted, so that of two members with one name the same one is always taken.
	for _, member := range slices.Sorted(maps.Keys(members)) {
		for _, nameOf := range namers {
			if name := nameOf(member); name != "" {
				files[name] = members[member]
			}
		}
	}
	return dir, nil
}

// libraryName gives the name in lib/signwire of a wheel's member, or "" for one that signwire never loads.
func libraryName(member string) string {
	name := path.Base(member)
	switch {
	case name == "libonnxruntime.so."+onnxRuntimeVersion:
		return "libonnxruntime.so"
	case slices.ContainsFunc([]string{"tensorrt", "nvblas", "cufftw", ".alt."}, func(unused string) bool { return strings.Contains(name, unused) }):
		return ""
	case strings.HasPrefix(name, "lib") && strings.Contains(name, ".so"):
		return name
	default:
		return ""
	}
}

func licenceName(w wheel) func(string) string {
	return func(member string) string {
		name := path.Base(member)
		// wordfreq gives the terms of its data, and the credits that they ask for, in its description.
		if isLicence(name) || (w.name == "wordfreq" && name == "METADATA") {
			return path.Join("licenses", w.name, name)
		}
		return ""
	}
}

func isLicence(name string) bool {
	stem, extension, _ := strings.Cut(strings.ToUpper(name), ".")
	if extension != "" && extension != "TXT" && extension != "MD" {
		return false
	}
	return strings.HasPrefix(stem, "LICEN") || stem == "COPYING" || stem == "NOTICE" || stem == "THIRDPARTYNOTICES" ||
		stem == "MODEL_LICENSES"
}
