package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gptui/internal/page"
	"gptui/internal/session"
	"gptui/journal"
	"gptui/risk"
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

// Rerun returns the history with only the span's bars live, and the one whose forecast trades
// the first of them. Earlier bars still warm the model up, so that it forecasts as it did.
func (s Span) Rerun(history session.History) session.History {
	all := history.Bars
	history.Bars = func(yield func(journal.Bar, error) bool) {
		for bar, err := range all {
			if s.From != 0 && bar.OpenTime+history.Interval.Span(1) < s.From {
				bar.Phase = journal.PhaseWarmUp
			}
			if (err != nil || s.To == 0 || bar.OpenTime < s.To) && !yield(bar, err) {
				return
			}
		}
	}
	return history
}

// Against returns r as a what-if of the original.
func (r Result) Against(original Result) Result {
	r.WhatIf = &WhatIf{Hindsight: true, Changes: changes(original.Settings, r.Settings), Original: original}
	r.Verdict = append([]string{fmt.Sprintf(
		"HINDSIGHT: this reruns bars that were already seen, so a better result is no evidence for the new settings. "+
			"main nets %s here, and netted %s in the original.",
		page.Signed(r.Books[risk.Main].Net, 2), page.Signed(original.Books[risk.Main].Net, 2))}, r.Verdict...)
	return r
}

func changes(original, whatIf journal.Settings) []Change {
	before, after, all := flatten(original), flatten(whatIf), []Change{}
	keys := maps.Clone(before)
	maps.Copy(keys, after)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if before[key] != after[key] {
			all = append(all, Change{key, before[key], after[key]})
		}
	}
	return all
}

// flatten lists settings by their dotted keys, which are those of the config file.
func flatten(settings journal.Settings) map[string]string {
	values := map[string]string{}
	var walk func(key string, value json.RawMessage)
	walk = func(key string, value json.RawMessage) {
		var table map[string]json.RawMessage
		if json.Unmarshal(value, &table) != nil {
			values[key[1:]] = strings.Trim(string(value), `"`)
		}
		for name, inner := range table {
			walk(key+"."+name, inner)
		}
	}
	document, _ := json.Marshal(settings) // valid settings hold only finite numbers
	walk("", document)
	return values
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
				books.Add(label, runNames[i], page.Count(b.Trades), page.Signed(b.Gross, 2), page.Fixed(b.Costs, 2),
					page.Signed(b.Net, 2), page.Percent(b.MaxDrawdown, 2))
				label = ""
			}
		}
	}
	bands := page.NewTable(1, "outside the band", "bars", "1σ", "2σ", "3σ", "loss over baseline's")
	for i, run := range []Result{w.Original, r} {
		t := run.live().Tally
		bands.Add(slices.Concat([]string{runNames[i], page.Count(t.Model.Count)}, Shares(t.Model.Share), []string{page.Fixed(1-t.Skill(), 4)})...)
	}
	return []page.Block{changed, books, bands, page.Note("The rerun starts flat with the full capital, fills at bar opens rather than at recorded quotes, " +
		"and repeats none of the operator's commands.")}
}

var runNames = [...]string{"original", "what-if"}
