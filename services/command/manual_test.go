package command

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"

	"signwire/services/settings"
)

var update = flag.Bool("update", false, "write the tables of docs/settings.md")

func TestTheManualIsUpToDate(t *testing.T) {
	const path = "../../docs/settings.md"
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	application := newParser(&root{}, givenFlags{}).Model.Node
	want := string(page)
	for name, table := range map[string]string{
		"commands": commandTable(application), "flags": flagTable(application),
		"channel": settingTable(settings.OfChannel()), "process": settingTable(settings.OfProcess()), "changes": changeTable(),
	} {
		start := "<!-- generated: " + name + " -->\n"
		between := regexp.MustCompile("(?s)" + start + ".*?<!-- end -->")
		require.Regexp(t, between, want)
		want = between.ReplaceAllLiteralString(want, start+table+"<!-- end -->")
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o600))
		return
	}
	require.Equal(t, want, string(page), "run: go test ./services/command -run Manual -update")
}

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |\n", "  ", " ")
}

func heading(cells ...string) string {
	return row(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

// code lists the texts that are not empty, each as code.
func code(texts ...string) string {
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	if len(texts) == 0 {
		return ""
	}
	return "`" + strings.Join(texts, "`, `") + "`"
}

func settingTable(all []settings.Setting) string {
	table := heading("Key", "Flag, variable", "Default", "What it does")
	for _, s := range all {
		key := code(s.Key)
		if s.Secret && s.Key != "" {
			key += "†"
		}
		flag := code(s.Flag)
		if s.Batch {
			flag += "‡"
		}
		table += row(key, strings.Trim(flag+", "+code(s.Variable), ", "), cmp.Or(code(s.Default), s.Unset, "None"), s.Help)
	}
	return table
}

func changeTable() string {
	table := heading("Key", "Takes", "What happens on air")
	for _, s := range settings.OfChannel() {
		if s.OnChange != "" {
			table += row(code(s.Key), s.Takes(), s.OnChange)
		}
	}
	return table
}

func commandTable(application *kong.Node) string {
	table := heading("Command", "What it does")
	for _, command := range application.Leaves(true) {
		usage := command.Path()
		for _, argument := range command.Positional {
			usage += " " + strings.ToUpper(strings.NewReplacer("<", "", ">", "", " ", "").Replace(argument.ShortSummary()))
		}
		table += row(code(usage), command.Help)
	}
	return table
}

// flagTable lists the flags that are not settings. Commands whose flag reads the same share a row.
func flagTable(application *kong.Node) string {
	type entry struct{ flag, variable, help string }
	var order []entry
	commands := map[entry][]string{}
	for _, command := range append([]*kong.Node{application}, application.Leaves(true)...) {
		for _, flag := range command.Flags {
			// The flag of a setting is not a field of its command, and so has no tags.
			if !flag.Tag.Has("help") {
				continue
			}
			e := entry{strings.TrimSpace(fmt.Sprintf("--%s %s", flag.Name, flag.PlaceHolder)), strings.Join(flag.Envs, ""), flag.Help}
			if commands[e] == nil {
				order = append(order, e)
			}
			commands[e] = append(commands[e], command.Path())
		}
	}
	table := heading("Flag, variable", "Commands", "What it does")
	for _, e := range order {
		table += row(code(e.flag, e.variable), cmp.Or(code(commands[e]...), "All"), e.help)
	}
	return table
}
