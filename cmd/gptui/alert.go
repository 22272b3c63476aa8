package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"gptui/exchange"
	"gptui/internal/alert"
	"gptui/internal/page"
	"gptui/internal/session"
	"gptui/internal/text"
	"gptui/internal/ticket"
	"gptui/journal"
	"gptui/journal/record"
	"gptui/risk"
)

func alertCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:     "alert",
		Short:   "Set price alerts in the running session, and test where alerts go",
		Example: "  gptui alert add BTCUSDT 70000\n  gptui alert list\n  gptui alert test",
	},
		changeAlertCommand("add", "Alert once when a symbol reaches a price", record.ActionAlert),
		changeAlertCommand("rm", "Remove a price alert", record.ActionDropAlert),
		listAlertsCommand(), testAlertsCommand())
}

func changeAlertCommand(name, short string, action record.Action) *cobra.Command {
	cmd := &cobra.Command{
		Use:     name + " SYMBOL PRICE",
		Short:   short,
		Example: "  gptui alert " + name + " BTCUSDT 70000",
		Args:    cobra.ExactArgs(2),
	}
	s := scriptFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		price, err := ticket.Level("alert", args[1], 0, true, nil)
		if err != nil || price == 0 {
			return usageError{errors.New("use a price above zero, such as 61250.5")}
		}
		return s.sendDrafted(func(_ *journal.Reader, remote *session.Remote) (record.Command, error) {
			command := record.Command{Action: action, Symbol: args[0], Ticket: risk.Ticket{Price: price}}
			_, err := spellWatched(remote, &command.Symbol)
			return command, err
		})
	}
	return cmd
}

func listAlertsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the price alerts that have not fired",
		Example: "  gptui alert list --json",
		Args:    cobra.NoArgs,
	}
	s := scriptFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reader, _, err := openSession(*s.place, nil)
		if err != nil {
			return err
		}
		defer reader.Close()
		entries, err := reader.Context(journal.End, 0)
		if err != nil {
			return err
		}
		waiting := slices.DeleteFunc(append([]record.PriceAlert{}, alert.StandingIn(entries)...), func(a record.PriceAlert) bool { return a.Reached })
		if *s.asJSON {
			return printJSON(cmd, map[string][]record.PriceAlert{"alerts": waiting})
		}
		if len(waiting) == 0 {
			return s.print("No price alerts.\n")
		}
		table := page.NewTable(2, "symbol", "when it", "price")
		for _, a := range waiting {
			table.Add(a.Symbol, map[bool]string{true: "rises to", false: "falls to"}[a.Above], strconv.FormatFloat(a.Price, 'f', -1, 64))
		}
		return s.print(table.Text())
	}
	return cmd
}

func testAlertsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "test",
		Short:   "Send a test to the command and each URL in the config",
		Long:    "Send a test to alerts.command and to each of alerts.urls. It needs no session, and exits with 1 if any fails.",
		Example: "  gptui alert test\n  gptui alert test --config night.toml --json",
		Args:    cobra.NoArgs,
	}
	settings, asJSON := configFlag(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := settings.load()
		if err != nil {
			return err
		}
		alerts, err := alert.New(c.Alerts, c.BarInterval())
		if err != nil {
			return err
		}
		trials := alerts.Test(cmd.Context(), exchange.TimeOf(time.Now().Truncate(time.Second)))
		if len(trials) == 0 {
			return errors.New("alerts have nowhere to go: set urls or command under [alerts] in the config")
		}
		if slices.ContainsFunc(trials, func(t alert.Trial) bool { return !t.Delivered }) {
			err = errors.New("the test did not arrive everywhere")
		}
		if *asJSON {
			return errors.Join(err, printJSON(cmd, map[string][]alert.Trial{"destinations": trials}))
		}
		for _, trial := range trials {
			fmt.Fprintln(cmd.OutOrStdout(), text.Printable(trial.Destination+": "+cmp.Or(trial.Reason, "delivered")))
		}
		return err
	}
	return cmd
}
