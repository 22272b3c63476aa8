package binance

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"gptui/exchange"
)

// fatalError marks a failure that no waiting will cure, and that ends Feed.Run.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func isFatal(err error) bool {
	_, ok := errors.AsType[fatalError](err)
	return ok
}

// HoldError says that no request will be sent before Until. It wraps exchange.ErrUnreachable.
type HoldError struct {
	Reason string
	Until  time.Time // on this machine's clock
}

func (e *HoldError) Error() string {
	return fmt.Sprintf("%s: requests are on hold until %s", e.Reason, e.Until.UTC().Format("2006-01-02 15:04:05 UTC"))
}

func (e *HoldError) Unwrap() error { return exchange.ErrUnreachable }

// unreachable marks err as a failure to talk to host that waiting may cure.
func unreachable(host string, err error) error {
	return fmt.Errorf("%w at %s: %w", exchange.ErrUnreachable, host, err)
}

const (
	codeIllegalCharacters = -1100
	codeInvalidSymbol     = -1121

	defaultHold  = time.Minute
	firewallHold = 5 * time.Minute
	longestHold  = 72 * time.Hour // Binance's longest ban
)

// refusal turns a reply other than 200 into an error. An HTML body is never quoted.
func refusal(host string, reply *http.Response, body []byte) error {
	hold := func(reason string, fallback time.Duration) error {
		seconds, _ := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 31)
		wait := min(cmp.Or(time.Duration(seconds)*time.Second, fallback), longestHold)
		return &HoldError{fmt.Sprintf("%s %s (HTTP %d)", host, reason, reply.StatusCode), time.Now().Add(wait)}
	}
	var stated struct {
		Code int
		Msg  string
	}
	_ = json.Unmarshal(body, &stated) // a body that is not Binance's leaves it zero

	switch status := reply.StatusCode; {
	case status == http.StatusTooManyRequests:
		return hold("says that this address is over its rate limit", defaultHold)
	case status == http.StatusTeapot:
		return hold("has banned this address for too many requests", defaultHold)
	case status == http.StatusForbidden:
		return hold("has blocked this address at its firewall", firewallHold)
	case status == http.StatusUnavailableForLegalReasons:
		return fatalError{fmt.Errorf("%s does not serve this location (HTTP 451): set --rest-url and --stream-url to hosts that do, "+
			"such as https://api.binance.us and wss://stream.binance.us:9443, a separate exchange", host)}
	case stated.Code == codeInvalidSymbol || stated.Code == codeIllegalCharacters:
		return exchange.ErrUnknownSymbol
	case status == http.StatusBadRequest && stated.Code != 0:
		return fatalError{fmt.Errorf("%s refused the request (code %d): %.200s", host, stated.Code, stated.Msg)}
	case status >= http.StatusInternalServerError:
		return unreachable(host, fmt.Errorf("it is failing (HTTP %d)", status))
	}
	return fmt.Errorf("%s answered HTTP %d, which Binance does not: check --rest-url and --stream-url", host, reply.StatusCode)
}
