package alert

import (
	"context"
	"errors"
	"testing"
	"time"

	"gptui/internal/config"
	"gptui/journal/record"
)

func TestAStuckCommandIsStoppedAndSaysWhy(t *testing.T) {
	late := errors.New("out of time")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, late)
	defer cancel()
	stuck := Alerts{config.Alerts{Command: []string{"sleep", "600"}}}
	if err := stuck.send(ctx, "test", record.Event{}); !errors.Is(err, late) {
		t.Errorf("got %v, want the reason and not the signal", err)
	}
}
