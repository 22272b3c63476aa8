package session

import (
	"context"
	"time"

	"gptui/exchange"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// backfillRecords is how many records of history may wait for one transaction.
const backfillRecords = 4096

func (s *Session) event(ctx context.Context, event exchange.Event) error {
	if q := s.questions[symbolOf(event)]; q != nil {
		q.later = append(q.later, event)
		return nil
	}
	switch event := event.(type) {
	case exchange.Funded:
		if s.books.Watches(event.Symbol) {
			s.fundings[event.Symbol] = append(s.fundings[event.Symbol], event.Funding)
			s.settleFunding(event.Symbol)
		}
	case exchange.Status:
		if err := s.finishWarmUp(ctx); err != nil {
			return err
		}
		if event.Symbol == "" || s.books.Watches(event.Symbol) {
			s.books.Apply(record.Status{Time: s.feed.Now(), Status: event})
		}
		if err := s.commit(ctx); err != nil {
			return err
		}
		if event.State == exchange.StateLive && s.books.Watches(event.Symbol) {
			if err := s.requestHistory(ctx, event.Symbol); err != nil {
				return err
			}
		}
	case exchange.Closed:
		if before := s.newestBar(event.Symbol); !s.books.Watches(event.Symbol) || before.Close > 0 && event.Bar.OpenTime <= before.OpenTime {
			return nil
		}
		if held, err := s.holdForQuestion(ctx, event); held || err != nil {
			return err
		}
		if event.Backfilled {
			s.loading = s.feed.Now()
		}
		if event.Backfilled && s.onlyWarmsUp(event.Symbol, event.Bar.OpenTime) && !s.barrier.holds(event.Symbol) {
			return s.queueWarmUp(ctx, event)
		}
		s.barrier.add(event, time.Now())
	}
	return s.releaseCloses(ctx)
}

func symbolOf(event exchange.Event) string {
	switch event := event.(type) {
	case exchange.Closed:
		return event.Symbol
	case exchange.Funded:
		return event.Symbol
	case exchange.Status:
		return event.Symbol
	}
	return ""
}

// settleFunding applies the settlements that no longer wait for a missed bar, which may fill an order before them.
func (s *Session) settleFunding(symbol string) {
	last, _ := s.books.LastBar(symbol)
	waiting, upToDate := s.fundings[symbol], s.books.State(symbol) == exchange.StateLive && !s.barrier.holds(symbol)
	for ; len(waiting) > 0 && (waiting[0].Time <= last+s.interval.Span(1) || upToDate); waiting = waiting[1:] {
		if funding := (record.Funding{Symbol: symbol, Funding: waiting[0]}); s.books.Accepts(funding) {
			s.books.Apply(funding)
		}
	}
	s.fundings[symbol] = waiting
}

// onlyWarmsUp reports whether a symbol's bar matters to nothing but its model, and so need keep no step with the others.
func (s *Session) onlyWarmsUp(symbol string, open exchange.Time) bool {
	return s.models[symbol].WarmsUpOn(open) && !s.books.Involves(symbol)
}

// releaseCloses applies every close that the barrier lets go, and sets the timer for one that it holds.
func (s *Session) releaseCloses(ctx context.Context) error {
	if err := s.finishWarmUp(ctx); err != nil {
		return err
	}
	for {
		bars, awaited, wait := s.barrier.release(s.peers(), time.Now())
		if wait > 0 {
			s.barrierDue.Reset(wait)
		}
		if bars == nil {
			return nil
		}
		if err := s.close(ctx, bars, awaited); err != nil {
			return err
		}
	}
}

func (s *Session) peers() (peers []peer) {
	for _, symbol := range s.books.Watched() {
		last, _ := s.books.LastBar(symbol)
		state := s.books.State(symbol)
		warmingUp := state == exchange.StateLoading && s.onlyWarmsUp(symbol, last+s.interval.Span(1))
		if state != exchange.StateHalted && !warmingUp {
			peers = append(peers, peer{symbol, last, state == exchange.StateLive})
		}
	}
	return peers
}

// close takes bars of one time through their models and then through the books.
func (s *Session) close(ctx context.Context, bars []exchange.Closed, awaited []string) error {
	steps, live := make([]runner.Step, len(bars)), false
	for i, closed := range bars {
		model, bar := s.models[closed.Symbol], record.Bar{Symbol: closed.Symbol, Phase: record.PhaseLive, Bar: closed.Bar, Mark: closed.Mark}
		switch {
		case !closed.Backfilled:
			live = true
		case model.WarmsUpOn(bar.OpenTime):
			bar.Phase = record.PhaseWarmUp
		default:
			bar.Phase = record.PhaseCatchUp
		}
		s.refine(ctx, bar, s.interval)
		var err error
		// Only a bar in real time cannot wait for a fit.
		if steps[i], err = model.Step(ctx, bar, closed.Backfilled || s.venue.Speed > 1); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil { // it may have cut refine short, which the next run can finish
		return err
	}
	if err := s.books.Close(steps, awaited); err != nil {
		return err
	}
	for _, closed := range bars {
		s.settleFunding(closed.Symbol)
	}
	if !live && len(s.books.Records) < backfillRecords {
		return nil
	}
	s.offerQuotes()
	return s.commit(ctx)
}
