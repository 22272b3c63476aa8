package sim

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/exchange/internal/simwire"
)

// padding is the white space that Oversize adds to a frame or reply.
var padding = sync.OnceValue(func() []byte { return bytes.Repeat([]byte(" "), feed.MaxReplyBytes) })

// ServeHTTP answers the venue's REST API and its streams.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	streaming := websocket.IsWebSocketUpgrade(r)
	if s.suffers(Offline) || streaming && s.suffers(Disconnect) {
		panic(http.ErrAbortHandler)
	}
	simwire.Announce(w.Header(), simwire.Announcement{Venue: s.Venue(), Dialect: s.dialect.name, Interval: s.interval, Time: s.Now()})
	switch blocked := s.suffers(GeoBlock); {
	case blocked && s.dialect.isBinance:
		writeJSON(w, http.StatusUnavailableForLegalReasons, marshal(apiError{Message: "Service unavailable from a restricted location."}))
	case blocked:
		writePage(w, http.StatusForbidden, "This distribution is configured to block access from your country.")
	case s.suffers(Firewall):
		writePage(w, http.StatusForbidden, "Request blocked.")
	case streaming:
		s.serveStream(w, r)
	case s.suffers(ServerError):
		writePage(w, http.StatusBadGateway, "")
	default:
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Server) newRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { writePage(w, http.StatusNotFound, "") })
	for pattern, e := range s.dialect.endpoints {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serveREST(w, r, e) })
	}
	return routes
}

func (s *Server) serveREST(w http.ResponseWriter, r *http.Request, e endpoint) {
	if !s.admit(w, e.weight) {
		return
	}
	status, body := e.answer(s, r)
	s.dawdle(r.Context())
	switch {
	case status != http.StatusOK:
	case s.suffers(EmptyReply):
		body = []byte("null")
	case s.suffers(Oversize):
		body = append(body, padding()...)
	}
	writeJSON(w, status, body)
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

// historyTime is the present as the bars and the funding served by REST have it.
func (s *Server) historyTime() exchange.Time {
	if s.suffers(LaggingAPI) {
		return s.Now().Add(-5 * time.Second)
	}
	return s.Now()
}

// statedTime is the time that replies and frames are stamped with.
func (s *Server) statedTime() exchange.Time {
	if s.suffers(ClockAhead) {
		return s.Now() + exchange.Day.Span(1)
	}
	return s.Now()
}

// quote is m's, spoiled during BadQuotes: zero and crossed by turns.
func (s *Server) quote(m *market) exchange.Quote {
	now := s.Now()
	quote := m.quote(now)
	if s.suffers(BadQuotes) {
		quote.Bid, quote.Ask = quote.Ask, quote.Bid
		if now.UTC().Second()%4 < 2 {
			quote.Bid = 0
		}
	}
	return quote
}

// writePage answers as a CDN does.
func writePage(w http.ResponseWriter, status int, reason string) {
	writeBody(w, status, "text/html", fmt.Appendf(nil, "<html><body><h1>%d ERROR</h1>%s</body></html>", status, reason))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) { writeBody(w, status, jsonType, body) }

func writeBody(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no reply
}
