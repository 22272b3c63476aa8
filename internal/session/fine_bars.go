package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gptui/exchange"
	"gptui/exchange/feed"
	"gptui/journal/record"
)

// fineBarsWait is how long the session stands still for one bar's finer bars.
const fineBarsWait = 10 * time.Second

// refine passes the books the parts of a bar in which an order began to work, if they could change
// what it fills: hours, then minutes, then seconds. Without them only what is certain counts.
func (s *Session) refine(ctx context.Context, bar record.Bar, interval exchange.Interval) {
	finer := interval.Finer()
	if finer == 0 || !s.books.NeedsFinerBars(bar.Symbol, bar.Bar, interval) {
		return
	}
	limited, cancel := context.WithTimeout(ctx, fineBarsWait)
	defer cancel()
	var patience feed.Patience
	if bar.Phase == record.PhaseLive {
		patience.Tries = 1
	}
	parts, err := feed.Retry(limited, patience, func() ([]exchange.Bar, error) {
		return s.feed.Between(limited, bar.Symbol, finer, bar.OpenTime, bar.OpenTime+interval.Span(1))
	})
	if err != nil && ctx.Err() == nil && !errors.Is(err, exchange.ErrNoInterval) {
		s.books.Say(s.feed.Now(), record.KindFeed, bar.Symbol, fmt.Sprintf(
			"no %s bars for %s, so orders that began within that bar count only the prices that certainly followed them: %v", finer, bar.OpenTime, err))
	}
	for _, part := range parts {
		bar.Bar = part
		s.refine(ctx, bar, finer)
		if ctx.Err() == nil {
			s.books.Apply(record.FineBar{Symbol: bar.Symbol, Interval: finer, Phase: bar.Phase, Bar: part})
		}
	}
}
