package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"gptui/exchange"
	"gptui/exchange/internal/simwire"
)

// Server is the exchange. It is an http.Handler, and can also be reached in memory
// through Dial and Transport. Its clock runs from New, on package time, so inside a
// testing/synctest bubble it is fake. Close it when done.
type Server struct {
	programme
	clock clock

	http      *http.Server
	pipes     *pipeListener
	transport *http.Transport
	life      context.Context
	end       context.CancelFunc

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
	s.http = &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second}
	s.pipes = newPipeListener(s.life)
	s.transport = &http.Transport{DialContext: s.Dial}
	go s.Serve(s.pipes) //nolint:errcheck // a pipeListener fails only by being closed
	return s, nil
}

// Serve answers on listener until Close.
func (s *Server) Serve(listener net.Listener) error {
	if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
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
		symbols[i] = m.symbol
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

// Closed returns the bars of symbol that opened at or after from and have closed,
// as faults have left them: exactly what a feed should have delivered.
func (s *Server) Closed(symbol string, from exchange.Time) []exchange.Bar {
	var bars []exchange.Bar
	if m := s.market(symbol); m != nil {
		for _, r := range m.oldest(from, endOfTime, math.MaxInt, s.Now()) {
			if r.closed {
				bars = append(bars, r.Bar)
			}
		}
	}
	return bars
}

func (s *Server) market(symbol string) *market {
	if at := slices.IndexFunc(s.markets, func(m *market) bool { return m.symbol == symbol }); at >= 0 {
		return s.markets[at]
	}
	return nil
}

// ServeHTTP answers REST under /api/v3/, and streams at /ws and /stream.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	streaming := r.URL.Path == "/stream" || r.URL.Path == "/ws" || strings.HasPrefix(r.URL.Path, "/ws/")
	if s.suffers(Offline) || streaming && s.suffers(Disconnect) {
		panic(http.ErrAbortHandler)
	}
	simwire.Announce(w.Header(), s.Venue())
	switch {
	case s.suffers(GeoBlock):
		writeJSON(w, http.StatusUnavailableForLegalReasons, apiError{Message: "Service unavailable from a restricted location."})
	case s.suffers(Firewall):
		writePage(w, http.StatusForbidden)
	case streaming:
		s.serveStream(w, r)
	case s.suffers(ServerError):
		writePage(w, http.StatusBadGateway)
	default:
		s.serveREST(w, r)
	}
}

// dawdle is the delay of SlowReply.
func (s *Server) dawdle(ctx context.Context) {
	if s.suffers(SlowReply) {
		select {
		case <-time.After(3 * time.Second):
		case <-ctx.Done():
		}
	}
}
