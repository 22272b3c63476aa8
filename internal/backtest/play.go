package backtest

import (
	"fmt"
	"slices"

	"gptui/exchange"
	"gptui/internal/engine"
	"gptui/internal/runner"
	"gptui/journal/record"
	"gptui/risk"
)

// Moment is one close of a walk, and what happens before it.
type Moment struct {
	Before  []Cue
	Signals []record.Command // for every signal book
	Steps   []runner.Step
}

// Player takes one set of books through the moments of a walk.
type Player struct{ runner.Recorder }

// NewPlayer opens books with the given settings at the start of the backtest.
func (b Backtest) NewPlayer(settings record.Settings) (*Player, error) {
	if err := engine.CheckSettings(settings, b.History.Interval); err != nil {
		return nil, err
	}
	began, err := b.History.firstOpen()
	if err != nil {
		return nil, err
	}
	p := &Player{runner.Recorder{Portfolio: engine.NewPortfolio(b.History.Interval), SaveTrackers: b.Checkpoints}}
	p.Start(began, b.Program, "", settings)
	p.Say(began, record.KindStart, "", "backtest began")
	for _, series := range b.History.Series {
		boundary, err := b.boundary(series, began)
		if err != nil {
			return nil, err
		}
		p.Apply(record.Listing{Time: began, Market: series.Market, Watched: true})
		p.Apply(boundary)
		p.Apply(record.Status{Time: began, Status: exchange.Status{Symbol: series.Market.Symbol, State: exchange.StateLive}})
	}
	for _, follower := range p.Followers() {
		if err := p.startTrackers(follower, b.History); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Player) startTrackers(f engine.Follower, history History) error {
	var others [][]exchange.Bar
	for _, name := range f.Others {
		at := slices.IndexFunc(history.Series, func(s Series) bool { return s.Market.Symbol == name })
		if at < 0 {
			return fmt.Errorf("books.%s reads %s, which is not among the bars: add its file", f.Book, name)
		}
		others = append(others, history.Series[at].longerBars(f.Interval))
	}
	covered := false
	for _, series := range history.Series {
		if !f.Covers(series.Market.Symbol) {
			continue
		}
		covered = true
		tracker := f.NewTracker()
		tracker.WarmUp(series.longerBars(f.Interval), others, f.Interval.Floor(series.First))
		if err := p.SaveTracker(f, series.Market.Symbol, tracker); err != nil {
			return err
		}
	}
	if !covered {
		return fmt.Errorf("books.%s.symbols names none of the symbols among the bars", f.Book)
	}
	return nil
}

// Play applies a moment.
func (p *Player) Play(m *Moment) error {
	for _, cue := range m.Before {
		p.cue(cue)
	}
	if m.Signals != nil {
		p.signal(m.Signals)
	}
	if len(m.Steps) == 0 {
		return nil
	}
	return p.Close(m.Steps, nil)
}

func (p *Player) cue(cue Cue) {
	command, isCommand := cue.Input.(record.Command)
	switch {
	case !p.Accepts(cue.Input):
	case !isCommand:
		p.Apply(cue.Input)
	default:
		if cue.Order != nil {
			command.Order = p.counterpart(cue.Order)
		}
		p.Apply(command)
		if quote := command.Quote(); quote.Valid() && p.Accepts(quote) { // as the session did
			p.Apply(quote)
		}
	}
}

func (p *Player) signal(signals []record.Command) {
	for _, name := range p.Settings().BookNames() {
		policy := p.Settings().Books[name]
		if policy.Role != risk.RoleSignal {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(signals), func(c record.Command) bool { return !policy.Covers(c.Symbol) })
		for i, command := range own {
			command.Book, command.MoreFollow = name, i < len(own)-1
			p.Apply(command)
		}
	}
}

// counterpart finds the working order that stands for one of a recorded run, whose orders had other IDs. It is 0 if there is none.
func (p *Player) counterpart(recorded *record.Order) risk.OrderID {
	for _, book := range p.Books() {
		for _, o := range book.Orders {
			if book.Name == recorded.Book && o.Symbol == recorded.Symbol && o.Reason == recorded.Reason && (o.Exit || o.From == recorded.From) {
				return o.ID
			}
		}
	}
	return 0
}
