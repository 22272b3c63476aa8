package engine

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/journal/record"
	"gptui/risk"
)

// holding has a position in AUSD, bought at 100 as a bar opened.
func holding(t *testing.T, quantity string, plan risk.Plan) *rig {
	r := newRig(t, nil, "AUSD")
	r.bar(100, none)
	r.buy("AUSD", quantity, 100, plan)
	r.skipFills()
	return r
}

func TestABarFillsExitsPessimistically(t *testing.T) {
	long, short := risk.Plan{Stop: 95, Target: 105}, risk.Plan{Stop: 105, Target: 95}
	for name, c := range map[string]struct {
		quantity               string
		plan                   risk.Plan
		open, high, low, close float64
		want                   string
	}{
		"a target that is only touched": {"1", long, 100, 105, 99, 104, ""},
		"a target traded through":       {"1", long, 100, 105.01, 99, 100, "manual -1 target 105"},
		"a gap past the target":         {"1", long, 110, 111, 90, 91, "manual -1 target 105"},
		"a stop that is touched":        {"1", long, 100, 101, 95, 100, "manual -1 stop 95"},
		"a gap past the stop":           {"1", long, 90, 106, 89, 106, "manual -1 stop 89.9999"}, // half a tick under the open
		"both in one bar":               {"1", long, 104, 106, 94, 106, "manual -1 stop 95"},
		"both, for a short":             {"-1", short, 96, 106, 94, 94, "manual 1 stop 105"},
	} {
		for _, phase := range []record.Phase{record.PhaseLive, record.PhaseCatchUp, record.PhaseWarmUp} {
			t.Run(name+" "+string(phase), func(t *testing.T) {
				r := holding(t, c.quantity, c.plan)
				want := c.want
				if phase != record.PhaseLive {
					r.restart()
					want += " late"
				}
				r.closeIn(phase, candle{"AUSD", c.open, c.high, c.low, c.close, none})
				if c.want == "" {
					r.wantFills()
				} else if r.wantFills(want); len(r.manual().Orders) > 0 {
					t.Errorf("the position is closed, and these still work: %+v", r.manual().Orders)
				}
			})
		}
	}
}

func TestQuotesFillExitsAtTheSideThatTheyTrade(t *testing.T) {
	r := holding(t, "-2.019", risk.Plan{Stop: 105, Target: 90, Hold: time.Hour})
	r.apply(record.Quote{Symbol: "AUSD", Quote: exchange.Quote{Time: r.clock, Bid: 89, Ask: 90}})
	r.wantFills()
	r.quote("AUSD", 88)
	r.wantFills("manual 2.01 target 90")

	r.buy("AUSD", "1", 100, risk.Plan{})
	r.buy("AUSD", "-3", 100, risk.Plan{Hold: time.Hour})
	r.wantFills("manual 1 ticket 100", "manual -1 ticket 100", "manual -2 ticket 100")
	r.clock = r.clock.Add(time.Hour)
	r.quote("AUSD", 101)
	r.wantFills("manual 2 time 101")
}

func TestOnlyWhatFollowedAnOrderCountsInItsOwnBar(t *testing.T) {
	placed := func(seen risk.Range) *rig {
		r := newRig(t, nil, "AUSD")
		r.bar(100, none)
		r.clock = r.clock.Add(20 * time.Second)
		r.apply(record.Command{
			Time: r.clock, Action: record.ActionTicket, Symbol: "AUSD", Bid: 100, Ask: 100, Seen: seen,
			Ticket: risk.Ticket{Quantity: dec("1"), Plan: risk.Plan{Stop: 95, Target: 105}},
		})
		r.skipFills()
		return r
	}
	wick := candle{"AUSD", 100, 101, 94, 100, none}

	r := placed(risk.Range{Low: 99, High: 101})
	r.live(wick)
	r.wantFills("manual -1 stop 95")

	r = placed(risk.Range{Low: 94, High: 101})
	r.live(wick)
	r.wantFills()

	r = placed(risk.Range{Low: 94, High: 101})
	if !r.NeedsFinerBars("AUSD", exchange.Bar{OpenTime: exchange.Minute.Floor(r.clock), Open: 100, High: 101, Low: 94, Close: 100}, exchange.Minute) {
		t.Error("a second dip could hide in that bar")
	}
	second := func(from time.Duration, low float64) {
		r.apply(record.FineBar{Symbol: "AUSD", Interval: exchange.Second, Phase: record.PhaseLive,
			Bar: exchange.Bar{OpenTime: r.clock.Add(from), Open: 100, High: 100, Low: low, Close: 100}})
	}
	second(-5*time.Second, 94)
	r.wantFills()
	second(5*time.Second, 94.5)
	r.wantFills("manual -1 stop 95")

	// The stream had not yet shown a dip from just before the order, and finer bars place it.
	r = placed(risk.Range{Low: 99, High: 101})
	second(-time.Second, 94)
	second(0, 100)
	r.live(wick)
	r.wantFills()
}

func TestRestingEntries(t *testing.T) {
	r := newRig(t, func(s *record.Settings) { s.Costs.MakerFeeBps = new(2.0) }, "AUSD")
	r.bar(100, none)
	r.order("AUSD", 100, risk.Ticket{Type: risk.Limit, Quantity: dec("60"), Price: 98, Plan: risk.Plan{Stop: 97, Target: 99.5}})
	r.wantRefusal(r.buy("AUSD", "60", 100, risk.Plan{}), risk.OverLeverage)
	r.restart()
	// The high came before the fill, for all that the bar shows.
	r.missed(candle{"AUSD", 100, 101, 97.5, 99, none})
	r.wantFills("manual 60 ticket 98 late")
	if fill := only[record.Fill](r.all)[0]; !fill.Maker || !fill.Cost().Equal(dec("1.176")) {
		t.Errorf("a resting limit paid %+v", fill.Execution)
	}
	r.missed(candle{"AUSD", 99, 100, 99, 100, none})
	r.wantFills("manual -60 target 99.5 late")

	r.feed("AUSD", exchange.StateLive)
	r.order("AUSD", 100, risk.Ticket{Type: risk.Stop, Quantity: dec("1"), Price: 102, Plan: risk.Plan{Stop: 99}})
	r.live(candle{"AUSD", 100, 103, 98, 103, none})
	r.wantFills("manual 1 ticket 102", "manual -1 stop 99")

	r.order("AUSD", 103, risk.Ticket{Type: risk.Limit, Quantity: dec("1"), Price: 110})
	r.wantFills("manual 1 ticket 103")
	r.wantRefusal(r.order("AUSD", 103, risk.Ticket{Type: risk.Stop, Quantity: dec("1"), Price: 102}), risk.Triggered)
}

func TestATrailingStopMovesAtClosesAndNeverBack(t *testing.T) {
	r := holding(t, "1", risk.Plan{Trail: 0.05})
	for _, c := range []struct{ high, low, stop float64 }{{100, 96, 95}, {110, 96, 104.5}, {108, 105, 104.5}} {
		r.live(candle{"AUSD", c.low, c.high, c.low, c.high, none})
		if got := r.manual().Position("AUSD").Exits.Stop; got != c.stop {
			t.Errorf("after a high of %v the stop is %v, want %v", c.high, got, c.stop)
		}
	}
	r.restart()
	r.missed(candle{"AUSD", 108, 120, 104, 119, none})
	r.wantFills("manual -1 stop 104.5 late")
}

func TestADeadlineAndALossLimitWorkWhileAway(t *testing.T) {
	r := holding(t, "1", risk.Plan{Hold: time.Minute, Target: 105})
	r.restart()
	r.missed(flat("AUSD", 102, none))
	r.missed(candle{"AUSD", 102, 110, 102, 110, none})
	r.wantFills("manual -1 time 101.9999 late")

	r = holding(t, "90", risk.Plan{})
	r.restart()
	r.missed(flat("AUSD", 97, none))
	r.missed(candle{"AUSD", 96, 96, 50, 50, none})
	r.wantFills("manual -90 loss limit 95.9999 late")
}

func TestAddingKeepsThePositionsExits(t *testing.T) {
	r := holding(t, "1", risk.Plan{Stop: 95, Target: 105, Hold: time.Hour})
	before := r.manual().Position("AUSD").Exits
	r.clock = r.clock.Add(time.Second)
	r.buy("AUSD", "2", 100, risk.Plan{})
	if after := r.manual().Position("AUSD").Exits; after != before {
		t.Errorf("its exits went from %+v to %+v", before, after)
	}
	r.buy("AUSD", "1", 100, risk.Plan{Stop: 90})
	r.wantSaid("manual's stop is now at 90")
	r.skipFills()
	r.quote("AUSD", 106)
	r.wantFills("manual -4 target 105")
}

func TestAnOrdersLife(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.bar(100, none)
	change := func(action record.Action, id risk.OrderID, ticket risk.Ticket) []record.Record {
		return r.command("AUSD", 100, record.Command{Action: action, Order: id, Ticket: ticket})
	}
	r.order("AUSD", 100, risk.Ticket{Type: risk.Limit, Quantity: dec("-1"), Price: 110, Plan: risk.Plan{Stop: 120}})
	r.wantRefusal(change(record.ActionAmend, 1, risk.Ticket{Price: 130}), risk.StopTooLow)
	change(record.ActionAmend, 1, risk.Ticket{Price: 105, Quantity: dec("2")})
	r.restart()
	r.feed("AUSD", exchange.StateLive)
	r.quote("AUSD", 106)
	r.wantFills("manual -2 ticket 105")
	change(record.ActionAmend, 2, risk.Ticket{Price: 115})
	change(record.ActionCancel, 2, risk.Ticket{})
	r.wantRefusal(change(record.ActionCancel, 2, risk.Ticket{}), risk.NoOrder)
	r.wantRefusal(r.buy("AUSD", "-0.04", 100, risk.Plan{}), risk.UnderMinimum)

	var got []string
	for _, o := range only[record.Order](r.all) {
		got = append(got, fmt.Sprint(o.ID, " ", o.Status, " ", o.Price))
	}
	want := []string{"1 placed 110", "1 amended 105", "1 filled 105", "2 placed 120", "2 amended 115", "2 cancelled 115", "3 refused 0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHaltsBlockEntriesButNeverExits(t *testing.T) {
	r := holding(t, "0.05", risk.Plan{})
	r.order("AUSD", 100, risk.Ticket{Type: risk.Limit, Quantity: dec("1"), Price: 60})
	r.command("AUSD", 100, record.Command{Action: record.ActionHalt})
	r.restart()
	r.feed("AUSD", exchange.StateLive)
	if d := r.bar(50, strong); d.Reason != risk.RuleHalt || len(r.manual().Orders) > 0 {
		t.Errorf("after a restart the reason is %q, and these orders work: %+v", d.Reason, r.manual().Orders)
	}
	r.wantRefusal(r.buy("AUSD", "1", 50, risk.Plan{}), risk.Halted)
	r.command("AUSD", 50, record.Command{Action: record.ActionClose})
	r.wantFills("manual -0.05 operator 50") // under the minimum, too
	r.command("AUSD", 50, record.Command{Action: record.ActionResume})
	if d := r.bar(50, strong); d.Side != risk.Long {
		t.Errorf("after resuming the gate is shut by %q", d.Reason)
	}
}

func TestADelistedPositionIsWrittenOff(t *testing.T) {
	r := holding(t, "90", risk.Plan{Stop: 50})
	writeOff := record.Command{Action: record.ActionWriteOff, Ticket: risk.Ticket{Price: 99}}
	r.wantRefusal(r.command("AUSD", 100, writeOff), risk.StillTrading)
	r.feed("AUSD", exchange.StateHalted)
	r.command("AUSD", 0, writeOff)
	r.wantFills("manual -90 write-off 99")
	if b := r.manual(); r.Involves("AUSD") || !b.Gross().Equal(dec("-90")) || b.Exposure().Value != 0 {
		t.Errorf("afterwards: %+v", b)
	}
}

func TestExitsOfFormat1BecomeOrders(t *testing.T) {
	r := holding(t, "1", risk.Plan{Stop: 95, Target: 105, Hold: time.Hour})
	r.all = slices.DeleteFunc(r.all, func(next record.Record) bool { _, isOrder := next.(record.Order); return isOrder })
	r.skipFills()
	r.restart()
	r.restart()
	if orders := r.manual().Orders; len(orders) != 3 {
		t.Errorf("its orders are %+v", orders)
	}
	r.missed(candle{"AUSD", 100, 106, 99, 99, none})
	r.wantFills("manual -1 target 105 late")
}

func TestExitsAreDroppedOnlyIfTheWholeCommandStands(t *testing.T) {
	r := newRig(t, nil, "AUSD")
	r.buy("AUSD", "1", 100, risk.Plan{Stop: 95, Trail: 0.05, Target: 110})
	protect := func(plan risk.Plan) risk.Exits {
		r.command("AUSD", 100, record.Command{Action: record.ActionProtect, Ticket: risk.Ticket{Plan: plan}, Drop: risk.ExitTrail | risk.ExitTarget})
		return r.manual().Position("AUSD").Exits
	}
	if got := protect(risk.Plan{Stop: 101}); got.Stop != 95 || got.Trail != 0.05 || got.Target != 110 {
		t.Errorf("after a refusal the exits are %+v", got)
	}
	if got := protect(risk.Plan{Stop: 96}); got.Stop != 96 || got.Trail != 0 || got.Target != 0 {
		t.Errorf("the exits are %+v", got)
	}
	r.order("AUSD", 100, risk.Ticket{Type: risk.Limit, Quantity: dec("1"), Price: 98, Plan: risk.Plan{Stop: 90, Target: 120}})
	r.command("AUSD", 100, record.Command{Action: record.ActionAmend, Order: r.lastOrder, Drop: risk.ExitStop})
	if got := r.manual().Orders[1].Plan; got != (risk.Plan{Target: 120}) {
		t.Errorf("the entry's plan is %+v", got)
	}
}
