package sweep

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"gptui/exchange"
	"gptui/internal/backtest"
	"gptui/internal/direction"
	"gptui/internal/engine"
	"gptui/internal/research/stats"
	"gptui/journal/record"
	"gptui/risk"
)

// mostBooks is how many trials share one portfolio: enough to spread the cost of a bar, and few enough to stay in the CPU's cache.
const mostBooks = 64

// group is trials with the same costs, as the books of one portfolio.
type group struct {
	player *backtest.Player
	scores []*score
}

// score follows one trial's book.
type score struct {
	book     *risk.Book
	capital  float64
	equity   float64
	peak     float64
	drawdown float64
	returns  stats.Periods // on the capital, by close
}

// clock counts the closes since the books could first trade.
type clock struct {
	closes      int
	first, last exchange.Time
}

// Run trades every trial of the grid. The models run once for all of them. It tells progress the share done.
func (g Grid) Run(ctx context.Context, b backtest.Backtest, progress func(share float64)) (Result, error) {
	groups, scores, err := g.groups(b)
	if err != nil {
		return Result{}, err
	}
	var time clock
	var closes []int
	bars := 0
	err = b.Walk(ctx, func(moments []backtest.Moment) error {
		closes = closes[:0]
		for _, m := range moments {
			closes, bars = append(closes, time.tick(m)), bars+len(m.Steps)
		}
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for _, group := range groups {
			workers.Go(func() error { return group.play(moments, closes) })
		}
		progress(float64(bars) / float64(b.History.Count()))
		return workers.Wait()
	})
	if err != nil {
		return Result{}, err
	}
	return g.judge(scores, time, b), nil
}

// tick returns the number of a moment's close, from 0.
func (c *clock) tick(m backtest.Moment) int {
	if len(m.Steps) > 0 && (c.closes > 0 || m.Steps[0].Phase == record.PhaseLive) {
		if c.closes == 0 {
			c.first = m.Steps[0].OpenTime
		}
		c.closes, c.last = c.closes+1, m.Steps[0].OpenTime
	}
	return max(c.closes-1, 0)
}

// groups also returns the scores in the order of the trials.
func (g Grid) groups(b backtest.Backtest) (groups []group, scores []*score, err error) {
	type costsKey struct{ fee, maker, spread, slippage float64 }
	sameCosts := map[costsKey][]int{}
	for i, t := range g.trials {
		if _, err := direction.Compile(t.policy, b.History.Interval); err != nil {
			return nil, nil, fmt.Errorf("books.%s.%w", g.Book, err)
		}
		key := costsKey{t.costs.FeeBps, t.costs.MakerBps(), t.costs.SpreadBps, t.costs.SlippageBps}
		sameCosts[key] = append(sameCosts[key], i)
	}
	cores := runtime.GOMAXPROCS(0)
	size := min((len(g.trials)+cores-1)/cores, mostBooks)
	// Commands go to a book by its name, so such a book needs a portfolio to itself.
	role := g.trials[0].policy.Role
	name := func(trial int) string { return fmt.Sprint(g.Book, "-", trial) }
	if role == risk.RoleManual || role == risk.RoleSignal {
		size, name = 1, func(int) string { return g.Book }
	}
	scores = make([]*score, len(g.trials))
	for _, trials := range sameCosts {
		for chunk := range slices.Chunk(trials, size) {
			settings := b.Settings
			settings.Costs, settings.Books = g.trials[chunk[0]].costs, map[string]risk.Policy{}
			for _, i := range chunk {
				settings.Books[name(i)] = g.trials[i].policy
			}
			var next group
			if next.player, err = b.NewPlayer(settings); err != nil {
				return nil, nil, err
			}
			next.player.Detail = engine.BooksOnly
			books := next.player.Books()
			for _, i := range chunk {
				book := books[slices.IndexFunc(books, func(book *risk.Book) bool { return book.Name == name(i) })]
				capital := book.Capital.Rough()
				scores[i] = &score{book: book, capital: capital, equity: capital, peak: capital}
				next.scores = append(next.scores, scores[i])
			}
			groups = append(groups, next)
		}
	}
	return groups, scores, nil
}

func (g group) play(moments []backtest.Moment, closes []int) error {
	for i := range moments {
		if err := g.player.Play(&moments[i]); err != nil {
			return err
		}
		g.player.Take()
		for _, s := range g.scores {
			if equity := s.book.Equity.Rough(); equity != s.equity && !s.book.Interim {
				s.returns.Add(closes[i], (equity-s.equity)/s.capital)
				s.equity, s.peak = equity, max(s.peak, equity)
				s.drawdown = max(s.drawdown, 1-equity/s.peak)
			}
		}
	}
	return nil
}
