package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A conversion fills the folder of lib/signwire that has its name. Its module of signwire_train is given the folder of
// each wheel, then the folder of each model, then the folder to fill.
type conversion struct {
	name, what, module string
	wheels             []wheel
	models             []hubModel
}

func (s *setup) conversions(ctx context.Context) ([]step, error) {
	language, err := chosenLanguageModel()
	if err != nil {
		return nil, err
	}
	var steps []step
	for _, c := range []conversion{
		{name: "models", what: "the pose models", module: "export_pose", wheels: []wheel{poseWheel()}},
		{name: "words", what: "the word list", module: "export_words", wheels: wordWheels()},
		{name: "forms", what: "the word forms", module: "export_forms", wheels: []wheel{formsWheel()}},
		{name: "ocr", what: "the OCR models", module: "export_ocr", wheels: []wheel{ocrWheel()}},
		{name: "language", what: "the language model", module: "export_llama", models: []hubModel{language}},
		{name: "vision", what: "the vision model", module: "export_vision", models: []hubModel{visionModel()}},
	} {
		sources, err := moduleSources(s.path("train", "signwire_train"), c.module+".py")
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{
			name: c.name, title: "Setting up " + c.what, inputs: append(sources, layoutVersion, fmt.Sprint(c.wheels, c.models)),
			build: func(dir string) error { return s.convert(ctx, c, dir) },
		})
	}
	return steps, nil
}

func chosenLanguageModel() (hubModel, error) {
	name := os.Getenv("SIGNWIRE_LANGUAGE_MODEL")
	var known []string
	for _, m := range languageModels() {
		if name == "" || name == m.repository || name == path.Base(m.repository) {
			return m, nil
		}
		known = append(known, path.Base(m.repository))
	}
	return hubModel{}, fmt.Errorf("SIGNWIRE_LANGUAGE_MODEL is %q, not one of %s", name, strings.Join(known, ", "))
}

// moduleSources reads a module of signwire_train, those that it imports, and the JSON files that they name.
func moduleSources(dir, module string) ([]string, error) {
	uses := regexp.MustCompile(`(?m)^from signwire_train\.([\w.]+) import|"(\w+\.json)"`)
	var sources []string
	for files := []string{filepath.Join(dir, module)}; len(sources) < len(files); {
		source, err := os.ReadFile(files[len(sources)])
		if err != nil {
			return nil, err
		}
		sources = append(sources, string(source))
		for _, use := range uses.FindAllStringSubmatch(string(source), -1) {
			file := filepath.Join(dir, cmp.Or(use[2], strings.ReplaceAll(use[1], ".", "/")+".py"))
			if !slices.Contains(files, file) && exists(file) {
				files = append(files, file)
			}
		}
	}
	return sources, nil
}

func (s *setup) convert(ctx context.Context, c conversion, dir string) error {
	arguments := []string{"-E", "-B", "-m", "signwire_train." + c.module}
	licences := fileSet{}
	for _, w := range c.wheels {
		folder, err := s.addFromWheel(ctx, licences, w, licenceName(w))
		if err != nil {
			return err
		}
		arguments = append(arguments, folder)
	}
	if err := licences.mirror(dir); err != nil {
		return err
	}
	for _, m := range c.models {
		folder, err := s.weights(ctx, m)
		if err != nil {
			return err
		}
		arguments = append(arguments, folder)
	}
	environment, err := s.environment(ctx, "export")
	if err != nil {
		return err
	}
	s.cache.say("Converting %s", c.what)
	convert := s.command(ctx, pythonIn(environment), append(arguments, filepath.Join(dir, c.name))...)
	convert.Dir = s.path("train")
	if err := convert.Run(); err != nil {
		return fmt.Errorf("convert %s: %w", c.what, err)
	}
	return nil
}
