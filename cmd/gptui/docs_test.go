package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gptui/internal/config"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	shellWord   = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)
	pageLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
)

func manualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Clean(path)] = string(text)
	}
	return pages
}

// commandsIn finds the arguments of each gptui command in some lines of shell.
func commandsIn(shell string) (commands [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(shell, "\\\n", " ")) {
		words := []string{}
		for _, match := range append(shellWord.FindAllStringSubmatch(line, -1), []string{"#", "", "", "#"}) {
			if !slices.Contains([]string{"#", "|", ">", "&&", "&"}, match[3]) {
				words = append(words, match[1]+match[2]+match[3])
				continue
			}
			if len(words) > 0 && words[0] == "gptui" {
				commands = append(commands, words[1:])
			}
			if words = nil; match[3] == "#" {
				break
			}
		}
	}
	return commands
}

func TestTheManualsCommandsAndSettingsAreAccepted(t *testing.T) {
	commands := 0
	for path, text := range manualPages(t) {
		for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
			if block[1] == "toml" && strings.HasPrefix(block[2], "[") {
				c, err := config.Load(textFile(t, "c.toml", block[2]), config.Defaults())
				if err == nil {
					_, err = c.Resolve()
				}
				if err != nil {
					t.Errorf("%s: %v", path, err)
				}
			}
			for _, args := range commandsIn(block[2]) {
				commands++
				cmd, rest, err := rootCommand().Find(args)
				cmd.InitDefaultHelpFlag()
				if err == nil {
					err = cmd.ParseFlags(rest)
				}
				if err == nil {
					err = cmd.ValidateArgs(cmd.Flags().Args())
				}
				if err != nil {
					t.Errorf("%s: gptui %q: %v", path, args, err)
				}
			}
		}
	}
	if commands < 50 {
		t.Errorf("found only %d commands", commands)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for path, text := range pages {
		for _, link := range pageLink.FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", `\W+`) + `\W*$`)
			if _, err := os.Stat(target); err != nil || link[2] != "" && !heading.MatchString(pages[target]) {
				t.Errorf("%s has the dead link %s", path, link[0])
			}
		}
	}
}

// The tutorial's text blocks must be in the output of the command before them. The screen's own tests cover demo.
func TestTheTutorialRunsAsWritten(t *testing.T) {
	tutorial := manualPages(t)[filepath.Clean("../../docs/tutorial.md")]
	scratch(t)
	var simulator []string
	var output string
	for _, block := range fencedBlock.FindAllStringSubmatch(tutorial, -1) {
		switch block[1] {
		case "toml":
			if err := os.WriteFile("mine.toml", []byte(block[2]), 0o600); err != nil {
				t.Fatal(err)
			}
		case "text":
			if !strings.Contains(strings.Join(strings.Fields(output), " "), strings.TrimSpace(block[2])) {
				t.Errorf("%q is not in\n%.2000s", block[2], output)
			}
		}
		for _, args := range commandsIn(block[2]) {
			switch args[0] {
			case "demo":
				continue
			case "sim":
				simulator = serveSim(t, args[1:]...)
				continue
			case "fetch":
				args[slices.Index(args, "--rest-url")+1] = simulator[slices.Index(simulator, "--rest-url")+1]
			}
			got := gptui(t, args...)
			if output = got.stdout; got.code != 0 {
				t.Fatalf("gptui %q: %+v", args, got)
			}
		}
	}
}
