package journal

import (
	"gptui/journal/record"
	"gptui/risk"
	"gptui/risk/calibration"
)

var (
	horizonSlots = []slot[int]{{15, "ahead15"}, {60, "ahead60"}}
	checkSlots   = []slot[risk.Rule]{
		{risk.RuleFeed, "feed"}, {risk.RuleSettled, "settled"}, {risk.RuleModel, "model"},
		{risk.RuleInput, "input"}, {risk.RuleCalibration, "calibration"},
		{risk.RuleConfidence, "confidence"}, {risk.RuleCost, "cost"}, {risk.RuleHalt, "halt"},
	}
	boundSlots = []slot[risk.Cap]{
		{risk.CapConfidence, "confidence"}, {risk.CapLeverage, "leverage"}, {risk.CapTail, "tail"}, {risk.CapVolume, "volume"},
	}
)

func forecastColumns(c *row, r *record.Forecast) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "phase", &r.Phase)
	integer(c, "model_age_bars", &r.ModelAgeBars)
	float(c, "mean", &r.Mean)
	float(c, "sigma", &r.Sigma)
	float(c, "prob_up", &r.ProbUp)
	bandColumns(c, &r.Bands)
	c.grouped("uncorrected", func() { bandColumns(c, &r.Uncorrected) })
	c.grouped("baseline", func() { bandColumns(c, &r.Baseline) })
	slotted(c, "more_ahead", &r.Ahead, horizonSlots, func(h *record.Horizon) *int { return &h.Bars },
		func(c *row, h *record.Horizon) { bandColumns(c, &h.Bands) })
	float(c, "mean_error", &r.MeanError)
	float(c, "scale_error", &r.ScaleError)
	float(c, "novelty", &r.Novelty)
	float(c, "miscalibration", &r.Miscalibration)
	nested(c, "inputs", &r.Inputs)
	c.addedIn(2, func() {
		packed(c, "outlook", &r.Outlook, record.Outlook.Encode, record.DecodeOutlook)
		orNull(c, "after_closure", &r.AfterClosure, boolean)
		orNull(c, "closure_next", &r.ClosureNext, boolean)
	})
}

// packed is a value with an encoding of its own, and NULL when that is empty.
func packed[T any](c *row, name string, field *T, encode func(T) []byte, decode func([]byte) (T, error)) {
	var data []byte
	if c.purpose == storing {
		data = encode(*field)
	}
	blob(c, name, &data)
	if c.purpose == loading {
		var err error
		*field, err = decode(data)
		c.fail(err)
	}
}

func bandColumns(c *row, bands *record.Bands) {
	for i, name := range [len(bands)]string{"lo3", "lo2", "lo1", "hi1", "hi2", "hi3"} {
		float(c, name, &bands[i])
	}
}

func decisionColumns(c *row, r *record.Decision) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "side", &r.Side)
	text(c, "reason", &r.Reason)
	slotted(c, "more_checks", &r.Checks, checkSlots, func(check *risk.Check) *risk.Rule { return &check.Rule },
		func(c *row, check *risk.Check) {
			float(c, "value", &check.Value)
			float(c, "limit", &check.Limit)
			boolean(c, "pass", &check.Pass)
		})
	float(c, "size", &r.Size.Share)
	exact(c, "quantity", &r.Size.Quantity)
	text(c, "cap", &r.Size.Cap)
	slotted(c, "more_bounds", &r.Size.Bounds, boundSlots, func(b *risk.Bound) *risk.Cap { return &b.Cap },
		func(c *row, b *risk.Bound) { float(c, "bound", &b.Share) })
	nested(c, "others", &r.Others)
}

func outcomeColumns(c *row, r *record.Outcome) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "phase", &r.Phase)
	float(c, "log_return", &r.Return)
	float(c, "mean", &r.Mean)
	integer(c, "regime", &r.Regime)
	markColumns(c, &r.Model)
	c.grouped("uncorrected", func() { markColumns(c, &r.Uncorrected) })
	c.grouped("baseline", func() { markColumns(c, &r.Baseline) })
	slotted(c, "more_ahead", &r.Ahead, horizonSlots, func(m *calibration.AheadMark) *int { return &m.Bars },
		func(c *row, m *calibration.AheadMark) { integer(c, "outside", &m.Outside) })
	c.addedIn(2, func() {
		packed(c, "paths", &r.Paths, calibration.EncodePathMarks, calibration.DecodePathMarks)
		orNull(c, "across_closure", &r.AcrossClosure, boolean)
	})
}

func markColumns(c *row, m *calibration.Mark) {
	float(c, "miss", &m.Miss)
	float(c, "log_score", &m.LogScore)
	float(c, "pinball", &m.Pinball)
}

func tallyColumns(c *row, r *record.Tally) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	integer(c, "outcomes", &r.Outcomes)
	nested(c, "live", &r.Live)
	nested(c, "all_phases", &r.All)
	nested(c, "skipped", &r.Skipped)
}
