package command

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"signwire/internal/inference"
	"signwire/services/settings"
)

// deviceFlag is embedded by every command that runs a model.
type deviceFlag struct {
	Device string `enum:"auto,cpu,cuda" default:"auto" env:"SIGNWIRE_DEVICE" placeholder:"auto|cpu|cuda" help:"Run the models on this device (default: ${default})."`
}

// ProvideRuntime opens the runtime, which Main closes. kong calls it for a command whose Run takes one.
func (f deviceFlag) ProvideRuntime(console *console) (*inference.Runtime, error) {
	assets, err := inference.AssetsDir()
	if err != nil {
		return nil, err
	}
	console.runtime, err = inference.Open(assets, inference.Device(f.Device), console.log)
	return console.runtime, err
}

// settingsTaker is a command that has the flags and variables of some settings, and finds their values in the console.
type settingsTaker interface {
	takes(settings.Setting) bool
}

func takes(command *kong.Node, s settings.Setting) bool {
	taker, isTaker := command.Target.Addr().Interface().(settingsTaker)
	return isTaker && taker.takes(s)
}

// givenFlags holds the texts that the command line gave for each [settings.Setting.Flag].
type givenFlags map[string][]string

// addTo gives a command and its subcommands the flags of the settings that they take.
func (given givenFlags) addTo(command *kong.Node) {
	for _, s := range slices.Concat(settings.OfChannel(), settings.OfProcess()) {
		if s.Flag != "" && takes(command, s) {
			command.Flags = append(command.Flags, given.flag(s))
		}
	}
	for _, subcommand := range command.Children {
		given.addTo(subcommand)
	}
}

// flag only collects text. Package settings reads that text, and the flag's variable.
func (given givenFlags) flag(s settings.Setting) *kong.Flag {
	name, placeholder, _ := strings.Cut(strings.TrimPrefix(s.Flag, "--"), " ")
	target := reflect.ValueOf(new(string)).Elem()
	if placeholder == "" {
		target = reflect.ValueOf(new(bool)).Elem()
	}
	mapper := kong.NewRegistry().RegisterDefaults().ForValue(target)
	collect := func(context *kong.DecodeContext, value reflect.Value) error {
		if err := mapper.Decode(context, value); err != nil {
			return err
		}
		given[s.Flag] = append(given[s.Flag], fmt.Sprint(value))
		return nil
	}
	flag := &kong.Flag{PlaceHolder: placeholder}
	flag.Value = &kong.Value{Flag: flag, Name: name, Help: flagHelp(s), Tag: &kong.Tag{}, Target: target, Mapper: kong.MapperFunc(collect)}
	return flag
}

func flagHelp(s settings.Setting) string {
	help := s.Help
	switch {
	case strings.HasPrefix(s.Flag, "--no-"):
		help = "Do not " + strings.ToLower(help[:1]) + help[1:]
	case strings.Contains(s.Flag, " ") && s.Default+s.Unset != "":
		help += " Default: " + s.Default + s.Unset + "."
	}
	if s.Variable != "" {
		help += " Variable: " + s.Variable + "."
	}
	return strings.ReplaceAll(help, "`", "")
}

// read returns the settings of the command that was chosen.
func (given givenFlags) read(chosen *kong.Context) (settings.Config, error) {
	return settings.FromFlags(func(s settings.Setting) bool {
		return slices.ContainsFunc(chosen.Path, func(step *kong.Path) bool { return step.Command != nil && takes(step.Command, s) })
	}, given)
}
