package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Planned is a fault that starts After some wall-clock time and lasts For some more.
type Planned struct {
	Fault      Fault
	After, For time.Duration
}

// ParsePlanned reads NAME:AFTER:FOR, such as silence:30s:2m.
func ParsePlanned(spec string) (Planned, error) {
	name, times, _ := strings.Cut(spec, ":")
	if !slices.Contains(Faults(), Fault(name)) {
		return Planned{}, fmt.Errorf("unknown fault %q: use one of %v", name, Faults())
	}
	first, second, _ := strings.Cut(times, ":")
	after, afterErr := time.ParseDuration(first)
	lasts, lastsErr := time.ParseDuration(second)
	if afterErr != nil || lastsErr != nil || after < 0 || lasts <= 0 {
		return Planned{}, fmt.Errorf("fault %q: write its start and length, as in %s:30s:2m", spec, name)
	}
	return Planned{Fault(name), after, lasts}, nil
}

// Play injects each planned fault at its time, until ctx ends. It says when it does, and
// when a recording runs out.
func (s *Server) Play(ctx context.Context, plan []Planned, say func(string)) {
	plan = slices.SortedStableFunc(slices.Values(plan), func(a, b Planned) int { return cmp.Compare(a.After, b.After) })
	for began, ended := time.Now(), false; ; {
		var fault, end <-chan time.Time
		if len(plan) > 0 {
			fault = time.After(plan[0].After - time.Since(began))
		}
		if !ended {
			end = time.After(s.remainingBars())
		}
		select {
		case <-fault:
			s.Inject(plan[0].Fault, plan[0].For)
			say(fmt.Sprintf("%v: %s for %v", s.Now().UTC().Format(time.RFC3339), plan[0].Fault, plan[0].For))
			plan = plan[1:]
		case <-end:
			ended = true
			say(s.Venue().Notice + ": history is still served, and every symbol is halted")
		case <-ctx.Done():
			return
		}
	}
}
