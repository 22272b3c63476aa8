// Package doctor checks a set-up from end to end, and says what to do about each failure.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/exchange/venue"
)

// Grade is how a check went.
type Grade string

// Only Failed stops gptui from running.
const (
	OK      Grade = "ok"
	Warning Grade = "warning"
	Failed  Grade = "failed"
	Skipped Grade = "skipped"
)

// Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Grade  Grade  `json:"verdict"`
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"`
}

// Setup is what to check.
type Setup struct {
	ConfigSource string // the file, or that there is none
	ConfigError  error  // if set, the exchange is not checked
	DataDir      string
	Exchange     feed.Config
	Symbols      []string
}

const streamWait = 20 * time.Second

// Run checks config, data, rest, clock, symbols and stream, in that order.
func (s Setup) Run(ctx context.Context) []Check {
	var source *feed.Feed
	err := s.ConfigError
	if err == nil {
		source, err = venue.Open(s.Exchange)
	}
	checks := []Check{judge("config", s.ConfigSource, err, "correct it; config.example.toml explains every key"), checkData(s.DataDir)}
	if err != nil {
		return skip(checks, "needs a valid config", "rest", "clock", "symbols", "stream")
	}

	market, err := source.Connect(ctx)
	detail := fmt.Sprintf("%s serves %s", s.Exchange.RESTURL, market.Name)
	if market.Simulated {
		detail += fmt.Sprintf(", a simulator at %vx: %s", market.Speed, market.Notice)
	}
	if checks = append(checks, judge("rest", detail, err, advise(err, "feed.venue, feed.rest_url"))); err != nil {
		return skip(checks, "needs REST", "clock", "symbols", "stream")
	}
	checks = append(checks, checkClock(source, market))

	for _, symbol := range s.Symbols {
		if _, err := source.Market(ctx, symbol); err != nil {
			return skip(append(checks, judge("symbols", "", err, advise(err, "symbols"))), "needs the symbols", "stream")
		}
	}
	listed := Check{Name: "symbols", Grade: OK, Detail: fmt.Sprintf("%d of %[1]d listed", len(s.Symbols))}
	return append(checks, listed, s.checkStream(ctx, source))
}

func judge(name, detail string, err error, advice string) Check {
	if err != nil {
		return Check{Name: name, Grade: Failed, Detail: err.Error(), Advice: advice}
	}
	return Check{Name: name, Grade: OK, Detail: detail}
}

func skip(checks []Check, why string, names ...string) []Check {
	for _, name := range names {
		checks = append(checks, Check{Name: name, Grade: Skipped, Detail: why})
	}
	return checks
}

func advise(err error, key string) string {
	if _, held := errors.AsType[*feed.HoldError](err); held {
		return "wait until then, and stop other programs that call the exchange from this address"
	}
	if errors.Is(err, feed.ErrBlocked) {
		return "use one of those, as flags or under [feed] in the config"
	}
	if errors.Is(err, exchange.ErrUnreachable) {
		return "check the network, HTTPS_PROXY and " + key + "; gptui demo needs no network"
	}
	return "check " + key + " and the flags that override the config; gptui config prints the settings in force"
}

func checkData(dir string) Check {
	return judge("data", dir+" is writable", tryWriting(dir), "free some space, fix the folder's permissions, or point XDG_DATA_HOME elsewhere")
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".doctor-*")
	if err != nil {
		return err
	}
	_, err = file.Write(make([]byte, 64<<10))
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}

func checkClock(source *feed.Feed, market exchange.Venue) Check {
	offset := source.ClockOffset().Abs()
	check := Check{Name: "clock", Grade: OK, Detail: fmt.Sprintf("%v off the exchange's", offset.Round(time.Millisecond))}
	if market.Simulated {
		check.Detail = fmt.Sprintf("the simulator keeps its own, now at %v", source.Now().UTC().Format(time.RFC3339))
	} else if offset > feed.MaxClockOffset {
		check.Grade, check.Advice = Warning, "turn on this machine's time synchronisation; meanwhile gptui uses the exchange's time"
	}
	return check
}

// checkStream runs the real feed until the first symbol is live or is found not to be.
func (s Setup) checkStream(ctx context.Context, source *feed.Feed) Check {
	symbol := s.Symbols[0]
	ctx, cancel := context.WithTimeout(ctx, streamWait)
	defer cancel()
	source.Watch(symbol, source.Now())
	events, ended := make(chan exchange.Event), make(chan error)
	go func() { ended <- source.Run(ctx, events) }()

	verdict := exchange.Status{Detail: fmt.Sprintf("nothing came in %v", streamWait)}
	for {
		select {
		case event := <-events:
			if status, ok := event.(exchange.Status); ok && status.State != exchange.StateLoading && ctx.Err() == nil {
				if verdict = status; status.Symbol != "" {
					cancel()
				}
			}
		case err := <-ended:
			advice := advise(err, "interval, feed.stream_url")
			switch {
			case err != nil:
			case verdict.State == exchange.StateHalted:
				err, advice = fmt.Errorf("%s is halted: %s", symbol, verdict.Detail), "wait for it to trade again, or name another symbol"
			case verdict.State != exchange.StateLive:
				err, advice = fmt.Errorf("%s is not live: %s", symbol, verdict.Detail), "check feed.stream_url, and that no firewall or proxy blocks websockets"
			}
			return judge("stream", fmt.Sprintf("%s is live on %s", symbol, s.Exchange.StreamURL), err, advice)
		}
	}
}
