package feed

import (
	"errors"
	"fmt"
	"time"

	"gptui/exchange"
)

// Errors for a Wire's Inspect to wrap. It may also wrap exchange.ErrUnknownSymbol.
var (
	// ErrBusy marks a failure of the exchange's own, which may pass.
	ErrBusy = errors.New("it is failing")
	// ErrRateLimit marks a request that came too soon.
	ErrRateLimit = errors.New("says that this address is over its rate limit")
	// ErrBlocked marks an exchange that will not serve this location.
	ErrBlocked = errors.New("does not serve this location")
	// ErrRefused marks a request that the exchange finds wrong, and always will.
	ErrRefused = errors.New("refused the request")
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
