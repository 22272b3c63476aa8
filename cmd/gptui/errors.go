package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"gptui/internal/table"
	"gptui/internal/text"
	"gptui/journal"
)

// usageError is a mistake in the command line itself.
type usageError struct{ error }

// nextSteps are for causes that arise where nothing knows what the user could do about them.
var nextSteps = map[error]string{
	syscall.ENOENT:        "check the path",
	syscall.ENOTDIR:       "check the path",
	syscall.EISDIR:        "name a file",
	syscall.EACCES:        "change the permissions, or use another path",
	syscall.EROFS:         "use another path",
	syscall.ENOSPC:        "free some space, or use another path",
	table.ErrNoTable:      "name a table in CSV, JSON, xlsx, Feather or Parquet",
	journal.ErrNotJournal: "`gptui sessions` lists journals, and `gptui backtest FILE --journal NEW.db` makes one from candles",
}

// explain puts an error on one line, with a next step if it ends in a bare cause.
func explain(err error) string {
	if errors.Is(err, context.Canceled) {
		return "interrupted"
	}
	message := text.Printable(err.Error())
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		want := "use a whole number"
		if errors.Is(number, strconv.ErrRange) {
			want = "use a smaller number"
		} else if number.Func == "ParseFloat" {
			want = "use a number, such as 0.5"
		} else if number.Func == "ParseBool" {
			want = "give it no value"
		}
		return strings.Replace(message, number.Error(), want, 1)
	}
	for cause, step := range nextSteps {
		if errors.Is(err, cause) && strings.HasSuffix(message, cause.Error()) {
			return message + "; " + step
		}
	}
	return message
}

// showUsageOnBadArgs has the commands under parent answer a wrong number of arguments with their usage.
func showUsageOnBadArgs(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		showUsageOnBadArgs(cmd)
		check := cmd.Args
		if check == nil {
			continue
		}
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if check(cmd, args) == nil {
				return nil
			}
			problem := "too many arguments"
			if len(args) == 0 {
				problem = "an argument is missing"
			}
			return fmt.Errorf("%s: write %s", problem, strings.TrimSuffix(cmd.UseLine(), " [flags]"))
		}
	}
}
