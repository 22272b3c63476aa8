package alert

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gptui/exchange"
	"gptui/internal/config"
	"gptui/internal/text"
	"gptui/journal/record"
)

// Timeout is how long one try at a delivery may take.
const Timeout = 10 * time.Second

// message is one alert, in the form that a command or a webhook reads.
type message struct {
	Session string      `json:"session"`
	Time    string      `json:"time"`
	Kind    record.Kind `json:"kind"`
	Symbol  string      `json:"symbol"`
	Text    string      `json:"text"`
}

func messageOf(session string, event record.Event) message {
	return message{session, event.Time.String(), event.Kind, event.Symbol, text.Printable(event.Text())}
}

// destination is somewhere that alerts go. Neither its name nor its errors hold any part of a URL.
type destination interface {
	fmt.Stringer
	// pack puts the first of some messages, and as many more as fit, into one body.
	pack(messages []message) (body []byte, packed int)
	// send tries once. An error that another try cannot cure is a backoff.PermanentError.
	send(ctx context.Context, body []byte) error
}

func destinationsOf(settings config.Alerts) (all []destination, err error) {
	if len(settings.Command) > 0 {
		to, err := newCommand(settings.Command)
		if err != nil {
			return nil, err
		}
		all = append(all, to)
	}
	for i, secret := range settings.URLs {
		to, err := newEndpoint(i+1, secret)
		if err != nil {
			return nil, err
		}
		all = append(all, to)
	}
	return all, nil
}

// deliver sends a body, and tries again at growing intervals for as long as the options allow.
func deliver(ctx context.Context, to destination, body []byte, options ...backoff.RetryOption) error {
	delays := backoff.NewExponentialBackOff()
	delays.InitialInterval, delays.Multiplier, delays.MaxInterval = 500*time.Millisecond, 2, time.Minute
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, Timeout, errTimeout)
		defer cancel()
		return struct{}{}, to.send(ctx, body)
	}, append(options, backoff.WithBackOff(delays))...)
	return err
}

var errTimeout = fmt.Errorf("it took more than %s", Timeout)

// Trial is how a test message fared at one destination.
type Trial struct {
	Destination string `json:"destination"`
	Delivered   bool   `json:"delivered"`
	Reason      string `json:"reason,omitzero"`
}

// Test sends a test message to each destination.
func (a *Alerts) Test(ctx context.Context, now exchange.Time) []Trial {
	test := messageOf("test", record.Say(now, record.KindAlert, "", "This is a test. Alerts from gptui will arrive here."))
	trials := make([]Trial, len(a.destinations))
	var all sync.WaitGroup
	for i, to := range a.destinations {
		all.Go(func() {
			body, _ := to.pack([]message{test})
			trials[i] = Trial{Destination: to.String(), Delivered: true}
			if err := deliver(ctx, to, body, backoff.WithMaxTries(triesBeforeFailing), backoff.WithMaxElapsedTime(2*Timeout)); err != nil {
				trials[i].Delivered, trials[i].Reason = false, err.Error()
			}
		})
	}
	all.Wait()
	return trials
}
