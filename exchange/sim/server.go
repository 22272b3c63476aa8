package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gptui/exchange"
)

// Server is the exchange. It is an http.Handler, and can also be reached in memory
// through Dial and Transport. Its clock runs from New, on package time, so inside a
// testing/synctest bubble it is fake. Close it when done.
type Server struct {
	programme
	clock clock

	http           *http.Server
	routes         *http.ServeMux
	certificate    []byte
	networkChanges atomic.Int64
	pipes          *pipeListener
	transport      *http.Transport
	life           context.Context
	end            context.CancelFunc

	mu          sync.Mutex
	incidents   []incident
	connections map[*connection]bool
	limiter     limiter
}

// New checks config and starts the exchange's clock.
func New(config Config) (*Server, error) {
	p, err := config.programme()
	if err != nil {
		return nil, err
	}
	s := &Server{programme: p, clock: clock{reading: p.start, at: time.Now(), speed: p.venue.Speed}, connections: map[*connection]bool{}}
	s.life, s.end = context.WithCancel(context.Background())
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	if config.TLS {
		if err := s.enableTLS(); err != nil {
			return nil, err
		}
	}
	s.routes = s.newRoutes()
	s.pipes = newPipeListener(s.life)
	s.transport = &http.Transport{DialContext: s.Dial}
	go s.Serve(s.pipes) //nolint:errcheck // a pipeListener fails only by being closed
	return s, nil
}

// Serve answers on listener until Close.
func (s *Server) Serve(listener net.Listener) error {
	serve := s.http.Serve
	if s.certificate != nil {
		serve = func(l net.Listener) error { return s.http.ServeTLS(l, "", "") }
	}
	if err := serve(fragileListener{listener, &s.networkChanges}); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// Close drops every connection and stops listening.
func (s *Server) Close() {
	s.end()
	s.http.Close()
	s.transport.CloseIdleConnections()
}

// Interval is the length of the bars served.
func (s *Server) Interval() exchange.Interval { return s.interval }

// Symbols lists the markets served.
func (s *Server) Symbols() []string {
	symbols := make([]string, len(s.markets))
	for i, m := range s.markets {
		// A symbol with no quote asset gains one on every venue but Binance's spot market.
		if symbols[i] = m.symbol; s.dialect.name != defaultDialect {
			symbols[i] = m.base + m.quoteAsset
		}
	}
	return symbols
}

// Venue is what the server announces now.
func (s *Server) Venue() exchange.Venue {
	venue := s.venue
	venue.Speed = max(s.Speed(), 1)
	if s.remainingBars() == 0 {
		venue.Notice = fmt.Sprintf("the recording ended at %v", s.last)
	}
	return venue
}

// remainingBars is the wall-clock time until the last bar closes: a century for a synthetic market.
func (s *Server) remainingBars() time.Duration {
	var ends exchange.Time
	for _, m := range s.markets {
		ends = max(ends, m.ends)
	}
	return s.wallSpan(max(ends-s.Now(), 0))
}

// Closed returns the bars of symbol that opened at or after from and have closed, as faults have left
// them and with the fields that the venue has: exactly what a feed should have delivered. Only on
// Coinbase may one without trades be missing from a feed.
func (s *Server) Closed(symbol string, from exchange.Time) []exchange.Bar {
	var bars []exchange.Bar
	if m := s.market(symbol); m != nil {
		for _, r := range m.oldest(from, endOfTime, math.MaxInt, s.Now()) {
			if r.closed {
				bars = append(bars, r.Without(s.dialect.lacks))
			}
		}
	}
	return bars
}

// market finds one by the symbol that it was given or by any name that the venue has for it.
func (s *Server) market(symbol string) *market {
	return s.find(func(m *market) bool {
		isID := func(id string) bool { return exchange.NormalSymbol(id) == symbol }
		return m.symbol == symbol || m.base+s.dialect.quote == symbol || slices.ContainsFunc(m.ids, isID)
	})
}

func (s *Server) marketWithID(id string) *market {
	return cmp.Or(s.find(func(m *market) bool { return m.ids[0] == id }), s.find(func(m *market) bool { return slices.Contains(m.ids, id) }))
}

func (s *Server) find(matches func(*market) bool) *market {
	if at := slices.IndexFunc(s.markets, matches); at >= 0 {
		return s.markets[at]
	}
	return nil
}

// serves reports whether bars of an interval can be made from the market's own.
func (s *Server) serves(interval exchange.Interval) bool {
	return interval > 0 && (interval%s.interval == 0 || s.interval%interval == 0)
}
