package runner

import (
	"gptui/exchange"
	"gptui/internal/direction"
	"gptui/internal/engine"
	"gptui/internal/forecast"
	"gptui/journal/record"
)

// Recorder steps a portfolio and collects its records.
type Recorder struct {
	*engine.Portfolio
	Records []record.Record // since they were last taken
	// SaveTrackers adds the records that let a rule resume, and be explained, without replaying all its bars.
	SaveTrackers bool

	bars        []engine.ClosedBar
	unsavedBars map[string]int
}

// Apply steps the portfolio, and returns what that added to Records.
func (r *Recorder) Apply(input record.Input) []record.Record {
	before := len(r.Records)
	r.Records = append(r.Records, r.Step(input)...)
	return r.Records[before:]
}

// Start begins a run.
func (r *Recorder) Start(now exchange.Time, program, notice string, settings record.Settings) {
	r.Apply(record.Start{
		Time: now, Program: program, Revision: forecast.Revision(settings.Model.Name), RulesRevision: engine.RulesRevision,
		Settings: settings, Notice: notice,
	})
}

// Close applies bars of one open time that have been through their models. For awaited, see engine.Close.
func (r *Recorder) Close(steps []Step, awaited []string) error {
	r.bars = r.bars[:0]
	for i := range steps {
		for _, input := range steps[i].Before {
			r.Apply(input)
		}
		r.bars = append(r.bars, steps[i].ClosedBar)
	}
	r.Records = append(r.Records, r.StepClose(engine.Close{Bars: r.bars, Awaited: awaited})...)
	for i := range steps {
		if checkpoint := steps[i].Checkpoint; checkpoint != nil {
			r.Apply(*checkpoint)
		}
		if err := r.saveTrackers(steps[i].Symbol); err != nil {
			return err
		}
	}
	return nil
}

// saveTrackerEveryBars trades journal size against the bars that an explanation must replay.
const saveTrackerEveryBars = 1000

func (r *Recorder) saveTrackers(symbol string) error {
	if !r.SaveTrackers {
		return nil
	}
	if r.unsavedBars == nil {
		r.unsavedBars = map[string]int{}
	}
	if r.unsavedBars[symbol]++; r.unsavedBars[symbol] < saveTrackerEveryBars {
		return nil
	}
	r.unsavedBars[symbol] = 0
	for _, f := range r.Followers() {
		if tracker := r.Tracker(f.Book, symbol); tracker != nil {
			if err := r.SaveTracker(f, symbol, tracker); err != nil {
				return err
			}
		}
	}
	return nil
}

// SaveTracker records a tracker, which the book then goes on from.
func (r *Recorder) SaveTracker(f engine.Follower, symbol string, tracker *direction.Tracker) error {
	state, err := tracker.MarshalBinary()
	if err == nil {
		r.Apply(record.DirectionState{Time: tracker.Last(), Book: f.Book, Symbol: symbol, Key: f.Key, State: state})
	}
	return err
}

// Say adds an event of the caller's own.
func (r *Recorder) Say(now exchange.Time, kind record.Kind, symbol, words string) {
	r.Records = append(r.Records, record.Say(now, kind, symbol, words))
}

// Take hands over the collected records, which are valid until the next step.
func (r *Recorder) Take() []record.Record {
	records := r.Records
	r.Records = r.Records[:0]
	return records
}
