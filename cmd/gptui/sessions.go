package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gptui/internal/text"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

func sessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List the recorded sessions",
		Long:  "List the journals in the data directory, the one written last first.",
		Example: `  gptui sessions
  gptui sessions --json | jq -r '.[] | select(.running) | .name'
  gptui sessions rm binance-1m.1`,
		Args: cobra.NoArgs,
	}
	cmd.AddCommand(removeSessionsCommand())
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		sessions, err := journal.List()
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(cmd, sessionsJSON(sessions))
		case len(sessions) == 0:
			fmt.Fprintf(cmd.ErrOrStderr(), "No sessions in %s yet. Run gptui to start one.\n", text.Printable(journal.Dir()))
			return nil
		}
		return printSessions(cmd.OutOrStdout(), sessions)
	}
	return cmd
}

// sessionJSON is one element of what sessions --json prints.
type sessionJSON struct {
	Name      string             `json:"name"`
	Path      string             `json:"path"`
	Bytes     int64              `json:"bytes"`
	Running   bool               `json:"running"`
	Error     string             `json:"error,omitempty"`
	Mode      record.Mode        `json:"mode,omitempty"`
	Venue     string             `json:"venue,omitempty"`
	Simulated bool               `json:"simulated"`
	Interval  string             `json:"interval,omitempty"`
	Symbols   []string           `json:"symbols"`
	First     string             `json:"first,omitempty"`
	Last      string             `json:"last,omitempty"`
	Bars      int                `json:"bars"`
	Net       map[string]float64 `json:"net"`
}

func sessionsJSON(sessions []journal.SessionInfo) []sessionJSON {
	list := []sessionJSON{}
	for _, s := range sessions {
		item := sessionJSON{
			Name: s.Name, Path: s.Path, Bytes: s.Bytes, Running: s.Held,
			Mode: s.Header.Mode, Venue: s.Header.Venue, Simulated: s.Header.Simulated,
			Symbols: append([]string{}, s.Symbols...), Bars: s.Bars, Net: map[string]float64{},
		}
		if s.Err != nil {
			item.Error = s.Err.Error()
		} else {
			item.Interval = s.Header.Interval.String()
		}
		if s.Bars > 0 {
			item.First, item.Last = s.First.String(), s.Last.String()
		}
		for _, book := range s.Books {
			item.Net[book.Book] = book.Net.Float()
		}
		list = append(list, item)
	}
	return list
}

func printSessions(w io.Writer, sessions []journal.SessionInfo) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tSTATE\tVENUE\tINTERVAL\tSYMBOLS\tFROM (UTC)\tTO\tBARS\tSIZE\tNET")
	for _, s := range sessions {
		cells := sessionCells(s)
		for i, cell := range cells {
			cells[i] = text.Printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func sessionCells(s journal.SessionInfo) []string {
	size := fmt.Sprintf("%.1f MB", float64(s.Bytes)/1e6)
	if s.Err != nil {
		return []string{s.Name, "unreadable", "-", "-", "-", "-", "-", "-", size, s.Err.Error()}
	}
	state, from, to := "stopped", "-", "-"
	if s.Held {
		state = "running"
	}
	if s.Bars > 0 {
		const minute = "2006-01-02 15:04"
		from, to = s.First.UTC().Format(minute), s.Last.UTC().Format(minute)
	}
	const shownSymbols = 3
	symbols := strings.Join(s.Symbols[:min(len(s.Symbols), shownSymbols)], " ")
	if more := len(s.Symbols) - shownSymbols; more > 0 {
		symbols += fmt.Sprintf(" +%d", more)
	}
	var nets []string
	for _, book := range s.Books {
		nets = append(nets, book.Book+" "+risk.FormatMoney(book.Net.Float(), book.Capital.Float()))
	}
	return []string{s.Name, state, s.Header.Venue, s.Header.Interval.String(), symbols, from, to, fmt.Sprint(s.Bars), size, strings.Join(nets, ", ")}
}
