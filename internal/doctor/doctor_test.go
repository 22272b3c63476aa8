package doctor

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
)

// unannounced makes the simulator's REST API pass for a real exchange's.
type unannounced struct{ http.RoundTripper }

func (u unannounced) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := u.RoundTripper.RoundTrip(request)
	if err == nil {
		reply.Header = http.Header{}
	}
	return reply, err
}

func TestEachFailureIsNamedWithAdvice(t *testing.T) {
	fault := func(f sim.Fault) func(*Setup, *sim.Server) {
		return func(_ *Setup, server *sim.Server) {
			server.Inject(f, time.Hour)
			time.Sleep(time.Minute)
		}
	}
	for name, c := range map[string]struct {
		spoil    func(*Setup, *sim.Server)
		verdicts string // by their initials
		said     string
	}{
		"healthy":     {func(*Setup, *sim.Server) {}, "oooooo", "BTCUSDT is live"},
		"bad config":  {func(s *Setup, _ *sim.Server) { s.ConfigError = errors.New("unknown key") }, "fossss", "unknown key"},
		"bad URL":     {func(s *Setup, _ *sim.Server) { s.Exchange.StreamURL += "/ws" }, "fossss", "nothing else"},
		"no folder":   {func(s *Setup, _ *sim.Server) { s.DataDir = filepath.Join(os.DevNull, "x") }, "ofoooo", "XDG_DATA_HOME"},
		"offline":     {fault(sim.Offline), "oofsss", "gptui demo"},
		"banned":      {fault(sim.Ban), "oofsss", "wait until then"},
		"geo-block":   {fault(sim.GeoBlock), "oofsss", "binance.us"},
		"bad symbol":  {func(s *Setup, _ *sim.Server) { s.Symbols = []string{"BTCUSDT", "NOPE"} }, "oooofs", `"NOPE"`},
		"no stream":   {fault(sim.Disconnect), "ooooof", "websockets"},
		"silent":      {fault(sim.Silence), "ooooof", "not live"},
		"quiet":       {fault(sim.Idle), "oooooo", "BTCUSDT is live"},
		"halted":      {fault(sim.Halt), "ooooof", "HALT"},
		"interval":    {func(s *Setup, _ *sim.Server) { s.Exchange.Interval = exchange.Second }, "oofsss", "serves only 1m"},
		"wrong clock": {func(s *Setup, server *sim.Server) { s.Exchange.Transport = unannounced{server.Transport()} }, "ooowof", "time synchronisation"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server, err := sim.New(sim.Config{})
				if err != nil {
					t.Fatal(err)
				}
				defer server.Close()
				setup := Setup{DataDir: t.TempDir(), Symbols: []string{"BTCUSDT"}, Exchange: server.FeedConfig()}
				c.spoil(&setup, server)
				var verdicts, said string
				checks := setup.Run(t.Context())
				for _, check := range checks {
					verdicts, said = verdicts+string(check.Grade[:1]), said+check.Detail+check.Advice
					if (check.Grade == Failed || check.Grade == Warning) != (check.Advice != "") {
						t.Errorf("%+v: want advice with a failure or a warning, and only then", check)
					}
				}
				if left, _ := os.ReadDir(setup.DataDir); verdicts != c.verdicts || !strings.Contains(said, c.said) || len(left) > 0 {
					t.Errorf("got %+v and files %v, want %s and %q", checks, left, c.verdicts, c.said)
				}
			})
		})
	}
}
