package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gptui/internal/page"
	"gptui/journal/record"
)

// WhatIf ties a rerun of a journal's bars to what the journal recorded.
type WhatIf struct {
	Hindsight bool     `json:"hindsight"` // always true
	Changes   []Change `json:"changes"`
	Original  Result   `json:"original"`
}

// Change is a setting that differs. A value is empty where a book is on one side only.
type Change struct {
	Key      string `json:"key"`
	Original string `json:"original"`
	WhatIf   string `json:"what_if"`
}

// Against returns r as a what-if of the original.
func (r Result) Against(original Result) Result {
	r.WhatIf = &WhatIf{Hindsight: true, Changes: changes(original.Settings, r.Settings), Original: original}
	book := cmp.Or(append(slices.Clone(r.Reviewed), r.firstBook())...)
	hindsight := "HINDSIGHT: this reruns bars that were already seen, so a better result is no evidence for the new settings."
	if was, found := original.Books[book]; found {
		hindsight += fmt.Sprintf(" %s nets %s here, and netted %s in the original.", book, r.signed(r.Books[book].Net), r.signed(was.Net))
	}
	r.Verdict = append([]string{hindsight}, r.Verdict...)
	return r
}

func changes(original, whatIf record.Settings) []Change {
	all := []Change{}
	for _, change := range whatIf.ChangesFrom(original) {
		all = append(all, Change{change.Key, change.Was, change.Is})
	}
	return all
}

func (w WhatIf) blocks(r Result) []page.Block {
	var changed page.Block = page.Note("No setting differs.")
	if len(w.Changes) > 0 {
		table := page.NewTable(1, "setting", "original", "what-if")
		for _, c := range w.Changes {
			table.Add(c.Key, c.Original, c.WhatIf)
		}
		changed = table
	}
	books := page.NewTable(2, "book", "run", "trades", "gross", "costs", "net", "drawdown")
	both := Result{Books: maps.Clone(r.Books)}
	maps.Copy(both.Books, w.Original.Books)
	for _, name := range both.bookNames() {
		label := name
		for i, run := range []Result{w.Original, r} {
			if b, found := run.Books[name]; found {
				books.Add(label, runNames[i], page.Count(b.Trades), r.signed(b.Gross), r.fixed(b.Costs),
					r.signed(b.Net), page.Percent(b.MaxDrawdown, 2))
				label = ""
			}
		}
	}
	bands := page.NewTable(1, "outside the band", "bars", "1σ", "2σ", "3σ", "error over baseline's")
	for i, run := range []Result{w.Original, r} {
		t := run.live().Tally
		bands.Add(slices.Concat([]string{runNames[i], page.Count(t.Model.Count)}, Shares(t.Model.Share), []string{page.Fixed(1-t.Skill(), 4)})...)
	}
	return []page.Block{changed, books, bands, page.Note("The rerun starts flat with the full capital. It repeats your own orders at their recorded quotes, " +
		"and fills the others at the bars' prices.")}
}

var runNames = [...]string{"original", "what-if"}
