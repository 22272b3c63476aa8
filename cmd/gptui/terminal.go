package main

import (
	"os"

	"github.com/charmbracelet/lipgloss"

	"gptui/internal/unqueried"
)

// The renderer that Bubble Tea asked remembers a dumb terminal's answer. A new one asks when a screen opens.
func init() {
	unqueried.Restore()
	lipgloss.SetDefaultRenderer(lipgloss.NewRenderer(os.Stdout))
}
