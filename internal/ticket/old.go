package ticket

import "gptui/journal/record"

// Place is Command, as a list.
func (d Desk) Place(form Form, draft *Draft) []record.Command {
	return []record.Command{d.Command(form, draft)}
}

// Removal removes nothing.
type Removal struct{}

// Protect is SetExits with nothing dropped.
func (d Desk) Protect(form Form, _ Removal) (*Draft, record.Command) { return d.SetExits(form, 0) }
