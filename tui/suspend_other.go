//go:build !unix

package tui

import tea "github.com/charmbracelet/bubbletea"

// followJobControl has nothing to do where there is none.
func followJobControl(*tea.Program) (end func()) { return func() {} }
