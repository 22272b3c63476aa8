package ticket

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gptui/exchange"
	"gptui/exchange/decimal"
	"gptui/journal/record"
	"gptui/risk"
)

// Form is a ticket as it was typed. An empty entry is a market order, and an empty size the most that
// the limits allow. Any other empty field asks for nothing, and leaves what the position has.
type Form struct {
	Symbol                                 string
	Short                                  bool
	Entry, Hold, Size, Stop, Target, Trail string
	// Replaces is the resting entry that this amends, if any.
	Replaces risk.OrderID
}

// Draft is a form worked out at one moment. Its Stakes are those of the whole position after the fill.
type Draft struct {
	risk.Ticket
	Stakes
	// Problem is the first reason why it cannot be placed. The rest is worked out as far as it can be.
	Problem error

	// Entry is about where it fills. One that Rests does so within a day with FillChance.
	Entry      float64
	Rests      bool
	FillChance float64

	Held, After decimal.Decimal
	// Afresh says that the position which it would add to meets its stop or target first. Held is then zero.
	Afresh bool
	// Largest is the most that the limits allow the order to be, and Cap the limit that says so.
	// Without a forecast, Cap is empty.
	Largest decimal.Decimal
	Cap     risk.Cap
	// RiskBefore and RiskAfter are the whole book's.
	RiskBefore, RiskAfter Risk
}

// CapLossLimit keeps a proposal's loss at its stop within what the book's loss limits have left.
const CapLossLimit risk.Cap = "loss limit"

// Reduces reports whether the order only makes the position smaller, and so leaves its exits alone.
func (d *Draft) Reduces() bool { return risk.Reduces(d.Held, d.Quantity) }

func (d *Draft) fail(err error) {
	if d.Problem == nil {
		d.Problem = err
	}
}

// Draft reads a form, proposes what it leaves open, and checks the whole.
func (d Desk) Draft(form Form) *Draft {
	draft := &Draft{RiskBefore: d.Risk()}
	d.Book = without(d.Book, form.Replaces)
	market, quote := d.Session.Symbol(form.Symbol).Market, d.lastQuote(form.Symbol)
	t := trade{held: d.Book.Position(form.Symbol), costs: d.costs()}
	draft.Held = t.held.Quantity
	if !quote.Valid() {
		draft.fail(risk.Refusal{Cause: risk.NoQuote})
		return draft
	}
	var exits risk.Exits
	if t.held.Quantity.IsNegative() == form.Short {
		exits = t.held.Exits
	}

	outlook := d.readHold(draft, form, &exits)
	d.readEntry(draft, form, quote, outlook)
	t.quote = quote
	if draft.Rests {
		t.quote, t.maker = movedTo(quote, draft.Entry), draft.Type == risk.Limit
		draft.Afresh = endsBefore(t.held, form.Short, draft.Entry)
	}
	if draft.Afresh {
		t.held, draft.Held, exits = risk.Position{}, decimal.Zero, risk.Exits{}
		outlook = d.readHold(draft, form, &exits)
	}
	draft.readExits(form, market, outlook, &exits)
	if outlook != nil {
		draft.Largest, draft.Cap = d.largest(form, t, exits.Stop, outlook)
	}
	quantity, err := d.readSize(form, draft, t, exits.Stop)
	draft.fail(err)
	t.quantity = signed(risk.RoundToLot(quantity, market), form.Short)
	draft.Quantity, draft.After = t.quantity, t.after()

	if draft.Reduces() {
		draft.Plan, exits = risk.Plan{}, t.held.Exits
		outlook = d.Outlook(form.Symbol, d.barsUntil(exits.Until))
	}
	draft.fail(d.Book.CheckTicket(draft.Ticket, d.policy(), market, d.Ticker(form.Symbol).Quote))
	if !market.TradesIn(d.Session.Currency()) {
		draft.Problem = risk.Refusal{Cause: risk.OtherCurrency, Unit: d.Session.Currency()}
	}
	draft.Stakes = d.stakes(form.Symbol, t, exits, outlook)
	draft.RiskAfter = d.riskWith(form.Symbol, d.Book.Position(form.Symbol).Quantity.Add(t.quantity).Float()*draft.Entry, outlook)
	if draft.Reduces() && draft.Rests { // until it fills, the whole position stands
		draft.RiskAfter = d.Risk()
	}
	return draft
}

func without(book *risk.Book, order risk.OrderID) *risk.Book {
	rest := *book
	rest.Orders = slices.DeleteFunc(slices.Clone(book.Orders), func(o risk.Order) bool { return o.ID == order })
	return &rest
}

func signed(size decimal.Decimal, short bool) decimal.Decimal {
	if short {
		return size.Neg()
	}
	return size
}

func bandsOf(outlook *Outlook) *record.Bands {
	if outlook == nil {
		return nil
	}
	return &outlook.Bands
}

// readHold sets the deadline, and returns the outlook until then.
func (d Desk) readHold(draft *Draft, form Form, exits *risk.Exits) *Outlook {
	hold, err := Hold(form.Hold)
	draft.fail(err)
	if hold > 0 {
		draft.Hold, exits.Until = hold, d.Now.Add(min(hold, risk.MaxHold))
	}
	return d.Outlook(form.Symbol, d.barsUntil(exits.Until))
}

func (d Desk) readEntry(draft *Draft, form Form, quote exchange.Quote, outlook *Outlook) {
	of, price, err := parseEntry(form.Entry, form.Short, quote, bandsOf(outlook))
	draft.fail(err)
	if draft.Price = draft.onTick("entry", price, d.Session.Symbol(form.Symbol).Market); draft.Price == 0 {
		of = risk.Market
	}
	draft.Type = of
	sided := risk.Ticket{Type: of, Price: draft.Price, Quantity: signed(decimal.New(1, 0), form.Short)}
	draft.Entry, draft.Rests = sided.EntryPrice(quote), !sided.Marketable(quote)
	if day := d.Outlook(form.Symbol, d.barsUntil(0)); draft.Rests && day != nil {
		draft.FillChance = day.Touch(math.Log(draft.Entry / quote.Mid()))
	}
}

// onTick rounds a level. One that would round to nothing is refused, since zero means none.
func (d *Draft) onTick(name string, price float64, market exchange.Market) float64 {
	rounded := risk.RoundToTick(price, market)
	if price != 0 && !(rounded > 0 && rounded <= risk.MaxPrice) {
		d.fail(fmt.Errorf("the %s is not at a possible price", name))
		return 0
	}
	return rounded
}

// readExits sets the plan's stop, target and trail, and puts them in place of those that exits has.
func (d *Draft) readExits(form Form, market exchange.Market, outlook *Outlook, exits *risk.Exits) {
	var err error
	bands := bandsOf(outlook)
	d.Stop, err = Level("stop", form.Stop, d.Entry, form.Short, bands)
	d.fail(err)
	d.Trail, err = Trail(form.Trail, d.Entry, form.Short, bands)
	d.fail(err)
	d.Stop = d.onTick("stop", d.Stop, market)
	*exits = withPlan(*exits, d.Plan, d.Entry, form.Short, market)

	target, isFigure := parseFigure(form.Target)
	switch isMultiple := isFigure && target.unit == "r"; {
	case isMultiple && exits.Stop == 0:
		d.fail(errors.New("a target like 2r is a multiple of the way to the stop, so it needs a stop"))
	case isMultiple:
		d.Target = d.Entry + target.value*(d.Entry-exits.Stop)
	default:
		d.Target, err = Level("target", form.Target, d.Entry, !form.Short, bands)
		d.fail(err)
	}
	d.Target = d.onTick("target", d.Target, market)
	exits.Target = cmp.Or(d.Target, exits.Target)
}

// readSize returns the order's size, without its sign.
func (d Desk) readSize(form Form, draft *Draft, t trade, stop float64) (decimal.Decimal, error) {
	market := d.Session.Symbol(form.Symbol).Market
	if form.Size == "" {
		switch held := t.held.Quantity; {
		case !held.IsZero() && held.IsNegative() != form.Short:
			return held.Abs(), nil
		case draft.Cap == "":
			return decimal.Zero, fmt.Errorf("%w to size from: type a size", ErrNoForecast)
		case draft.Largest.IsZero() || !risk.MeetsMinimum(draft.Largest, draft.Entry, market):
			return decimal.Zero, errors.New("the book's limits leave no room for the market's smallest order: shorten the holding time, or type a size")
		}
		return draft.Largest, nil
	}
	size, unit, err := parseSize(form.Size, market, d.Book.Equity.Float())
	switch {
	case err != nil:
		return decimal.Zero, err
	case unit == inValue:
		size /= draft.Entry
	case unit == atRisk && stop == 0:
		return decimal.Zero, errors.New("a size by risk needs a stop")
	case unit == atRisk:
		if size = t.sizeToLose(size, stop, form.Short); size == 0 {
			return decimal.Zero, errors.New("no size loses just that at this stop")
		}
	}
	return decimal.FromFloat(max(size, 0)), nil
}

// sizeToLose is the size of the order after which the whole position loses an amount at a stop, or zero.
func (t trade) sizeToLose(loss, stop float64, short bool) float64 {
	var closed, lossAlready float64
	if held := t.held.Quantity; held.IsNegative() != short {
		closed = held.Abs().Float()
	} else if !held.IsZero() {
		lossAlready = -t.netAt(stop, false)
	}
	// So large an order that the rounding of its fees is lost in it.
	const sampleValue = 1e6
	sample := trade{quantity: signed(decimal.FromFloat(math.Ceil(sampleValue/t.quote.Mid())), short), quote: t.quote, maker: t.maker, costs: t.costs}
	lossEach := -sample.netAt(stop, false) / sample.quantity.Abs().Float()
	if lossEach <= 0 || loss <= lossAlready {
		return 0
	}
	return closed + (loss-lossAlready)/lossEach
}

// riskWith is the book's risk if its position in a symbol were worth a value.
func (d Desk) riskWith(symbol string, value float64, outlook *Outlook) Risk {
	return d.riskOf(append(d.holdings(symbol), d.withResting(d.position(symbol, value, outlook))...))
}

// largest is the most that the book's limits allow an order to be, and the limit that says so.
func (d Desk) largest(form Form, t trade, stop float64, outlook *Outlook) (decimal.Decimal, risk.Cap) {
	symbol, policy, price := d.Session.Symbol(form.Symbol), d.policy(), t.quote.Mid()
	stake, side := d.Book.Stake(policy), signed(decimal.New(1, 0), form.Short).Float()
	held, resting := side*d.Book.Position(form.Symbol).Quantity.Float()*price, d.resting(form.Symbol, form.Short)
	taken := held + side*valueOf(resting)
	most, least := math.Inf(1), risk.Cap("")
	allow := func(name risk.Cap, orderValue float64) {
		if orderValue < most {
			most, least = orderValue, name
		}
	}

	// Short of the cap by its costs, so that it survives a tick against it.
	allow(risk.CapLeverage, (policy.MaxLeverage*stake-d.Book.Exposure(form.Symbol).Value)/(1+t.costs.RoundTrip())-taken)
	if policy.TailBudget > 0 {
		whole := d.Session.Returns.Largest(append(d.holdings(form.Symbol), resting...), d.position(form.Symbol, side, outlook), policy.TailBudget*stake)
		allow(risk.CapTail, side*whole-held)
	}
	if turnover, known := risk.RecentTurnover(symbol.RecentBars(risk.RecentBars)); known && policy.VolumeShare > 0 {
		allow(risk.CapVolume, policy.VolumeShare*turnover-taken)
	}
	if room, limit := d.LossRoom(); limit != "" && stop > 0 && side*(price-stop) > 0 {
		// The room is counted from the book's last marks, and a position's loss from its opening.
		if t.held.Quantity.IsNegative() == form.Short {
			room -= t.held.Result.Float()
		}
		allow(CapLossLimit, t.sizeToLose(room, stop, form.Short)*price)
	}

	size := decimal.FromFloat(max(most, 0) / price)
	if limit := risk.MaxQuantity(symbol.Market, risk.Market); limit.IsPositive() {
		size = decimal.Min(size, limit)
	}
	return risk.RoundToLot(size, symbol.Market), least
}
