package sim

import (
	"slices"
	"time"

	"gptui/exchange"
)

// Fault is something that goes wrong with a real exchange or on the way to it.
type Fault string

// Faults of the stream and of REST.
const (
	Silence       Fault = "silence"        // sockets answer pings but carry no data
	MuteQuotes    Fault = "mute-quotes"    // the same for quotes alone
	MuteKlines    Fault = "mute-klines"    // the same for bars, or trades, alone
	Freeze        Fault = "freeze"         // sockets stay open and carry nothing, not even pongs
	Disconnect    Fault = "disconnect"     // sockets are cut and new ones refused; REST works
	Shutdown      Fault = "shutdown"       // open sockets get the venue's notice, if it has one, and are closed when it ends
	Duplicate     Fault = "duplicate"      // each frame comes twice, then the stream's previous one again
	LateClose     Fault = "late-close"     // closing events are held back until it ends
	LostClose     Fault = "lost-close"     // closing events are never sent
	Revise        Fault = "revise"         // each closing event is followed by another with a different volume
	BadQuotes     Fault = "bad-quotes"     // quotes are zero or crossed
	Garbage       Fault = "garbage"        // unknown, malformed and NaN frames come between the good ones
	Flood         Fault = "flood"          // each quote comes as a burst of updates
	Oversize      Fault = "oversize"       // frames and replies are padded to megabytes
	Offline       Fault = "offline"        // every connection is dropped, REST included
	NetworkChange Fault = "network-change" // open connections go dead without a word, REST included; new ones work
	SlowReply     Fault = "slow-reply"     // REST replies and handshakes take three seconds
	LaggingAPI    Fault = "lagging-api"    // REST's bars and funding are five seconds behind the stream
	EmptyReply    Fault = "empty-reply"    // REST answers 200 with null
)

// Refusals.
const (
	RateLimit   Fault = "rate-limit"   // 429; Binance bans a client that carries on
	Ban         Fault = "ban"          // 418 on Binance, and 429 elsewhere
	Firewall    Fault = "firewall"     // 403 with an HTML page
	GeoBlock    Fault = "geo-block"    // 451, or 403 naming the country, which rightly ends a feed
	ServerError Fault = "server-error" // 502 with an HTML page
)

// Faults that rewrite bars for good, starting with the next to open.
const (
	Maintenance Fault = "maintenance" // the bars never exist
	Idle        Fault = "idle"        // nothing trades: flat bars with no volume
	OffGrid     Fault = "off-grid"    // bars open late, and so are short
	Halt        Fault = "halt"        // trading is halted, with idle bars
	Delist      Fault = "delist"      // trading has ended, with no bars
)

// Faults of the clock, which jumps forward by the fault's duration.
const (
	ClockJump Fault = "clock-jump"
	Sleep     Fault = "sleep" // open sockets also go dead, as when a laptop wakes
)

// ClockAhead stamps replies and frames a day ahead while it lasts. The bars keep to the true time.
const ClockAhead Fault = "clock-ahead"

// Faults lists every Fault. A feed outlasts all but GeoBlock.
func Faults() []Fault {
	return []Fault{
		Silence, MuteQuotes, MuteKlines, Freeze, Disconnect, Shutdown, Duplicate, LateClose, LostClose,
		BadQuotes, Garbage, Flood, Oversize, Offline, SlowReply, LaggingAPI, EmptyReply,
		RateLimit, Ban, Firewall, GeoBlock, ServerError,
		Maintenance, Idle, OffGrid, Halt, Delist, ClockJump, Sleep, ClockAhead, Revise, NetworkChange,
	}
}

// incident is a fault and its span of exchange time.
type incident struct {
	fault    Fault
	from, to exchange.Time
}

func (i incident) covers(t exchange.Time) bool { return i.from <= t && t < i.to }

func covered(incidents []incident, fault Fault, t exchange.Time) bool {
	return slices.ContainsFunc(incidents, func(i incident) bool { return i.fault == fault && i.covers(t) })
}

// Inject starts a fault that lasts for d of wall-clock time. One that rewrites bars takes
// at least one bar, of the given symbols or else of all. Faults may overlap.
func (s *Server) Inject(fault Fault, d time.Duration, symbols ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, span := s.Now(), s.exchangeSpan(d)
	switch fault {
	case Maintenance, Idle, OffGrid, Halt, Delist:
		from := s.interval.Floor(now) + s.interval.Span(1)
		for _, m := range s.markets {
			if len(symbols) == 0 || slices.Contains(symbols, m.symbol) {
				m.edit(incident{fault, from, s.interval.Floor(from+max(span, 1)-1) + s.interval.Span(1)})
			}
		}
	case ClockJump, Sleep:
		s.clock.jump(span)
	case NetworkChange:
		s.networkChanges.Add(1)
	default:
		s.incidents = slices.DeleteFunc(s.incidents, func(i incident) bool { return i.to <= now })
		s.incidents = append(s.incidents, incident{fault, now, now + span})
	}
	for c := range s.connections {
		c.strike(fault, d)
	}
}

// remaining is the wall-clock time for which fault will go on, or zero.
func (s *Server) remaining(fault Fault) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.Now()
	var left exchange.Time
	for _, i := range s.incidents {
		if i.fault == fault {
			left = max(left, i.to-now)
		}
	}
	return s.wallSpan(left)
}

func (s *Server) suffers(fault Fault) bool { return s.remaining(fault) > 0 }
