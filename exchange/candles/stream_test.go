package candles

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gptui/exchange"
)

func upTo(n int) []int {
	offsets := make([]int, n)
	for at := range offsets {
		offsets[at] = at
	}
	return offsets
}

// manyMinutes is like minutes, for long files.
func manyMinutes(offsets []int) string {
	var out strings.Builder
	out.WriteString(header)
	for _, m := range offsets {
		out.WriteString(strings.TrimPrefix(minutes(m), header))
	}
	return out.String()
}

func openStream(t *testing.T, dir string, options Options) (*Stream, Summary) {
	t.Helper()
	files, summary, err := Open(t.Context(), []string{dir}, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = files.Close() })
	return files.Streams[0], summary
}

func TestLargeFilesInAnyOrder(t *testing.T) {
	const large, n = memoryRows + blockRows + 5, 5*blockRows + 5
	reversed, shuffled := upTo(n), upTo(n)
	slices.Reverse(reversed)
	rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	for name, c := range map[string]struct {
		first, second []int
		bars, repeats int
	}{
		"overlapping":          {upTo(large)[large/2-3000:], upTo(large / 2), large, 3000},
		"newest first":         {reversed, []int{blockRows}, n, 1},
		"shuffled and doubled": {shuffled, shuffled[:5000], n, 5000},
	} {
		t.Run(name, func(t *testing.T) {
			dir, scratch := folder(t, "BTCUSDT-a.csv", manyMinutes(c.first), "BTCUSDT-b.csv", manyMinutes(c.second)), t.TempDir()
			t.Setenv("TMPDIR", scratch)
			stream, summary := openStream(t, dir, Options{})
			if stream.Count != c.bars || summary.RepeatedRows != c.repeats || (stream.store.file != nil) != (c.bars == large) {
				t.Fatalf("got %d bars and %d repeats, want %d and %d, with only the large in a file", stream.Count, summary.RepeatedRows, c.bars, c.repeats)
			}
			if left, _ := os.ReadDir(scratch); len(left) > 0 && runtime.GOOS != "windows" {
				t.Errorf("a kill would leave %v", left)
			}
			var walks sync.WaitGroup
			for range 2 {
				walks.Go(func() {
					m := 0
					for bar, err := range stream.Bars(0) {
						price := float64(m)
						want := exchange.Bar{
							OpenTime: start + exchange.Minute.Span(m), Open: 100 + price, High: 102 + price, Low: 99 + price, Close: 101 + price,
							Volume: 0.1, Missing: exchange.FieldTrades | exchange.FieldTakerBuyVolume,
						}
						if m++; err != nil || bar != want {
							t.Errorf("got %+v, %v, want %+v", bar, err, want)
							return
						}
					}
					if m != c.bars {
						t.Errorf("got %d bars, want %d", m, c.bars)
					}
				})
			}
			walks.Wait()
		})
	}
}

func TestAFileInOrderIsWalkedABlockAtATime(t *testing.T) {
	stream, _ := openStream(t, folder(t, "BTCUSDT.csv", manyMinutes(upTo(10*blockRows))), Options{})
	err := stream.merged(func(rows []row) error {
		if len(rows) > blockRows {
			return fmt.Errorf("a batch of %d rows", len(rows))
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAPerpetualIsToldByItsName(t *testing.T) {
	for name, want := range map[string]bool{"BTCUSDT-perp-1m.csv": true, "BTCUSDT-1m.csv": false} {
		t.Chdir(folder(t, name, minutes(0, 1)))
		if stream, _ := openStream(t, name, Options{}); stream.Perpetual != want {
			t.Errorf("%s: got %v", name, stream.Perpetual)
		}
	}
}

func TestEarlierBarsWarmUp(t *testing.T) {
	plain := minutes(upTo(10)...)
	jumping := header + "1704067200,400,400,400,400,1\n1704067260,400,400,400,400,1\n" + strings.TrimPrefix(minutes(upTo(10)[2:]...), header)
	from := func(m int) exchange.Time { return start + exchange.Minute.Span(m) }
	for _, c := range []struct {
		content string
		options Options
		warmup  int
		want    string
	}{
		{plain, Options{From: from(6), Bars: 2}, 0, "6 7"},
		{plain, Options{From: from(6), Bars: 2}, 3, "3 4 5 6 7"},
		{plain, Options{From: from(2), To: from(4)}, 100, "0 1 2 3"},
		{plain, Options{Bars: 2, To: from(9)}, 1, "6 7 8"},
		{plain, Options{From: from(6), Interval: 3 * exchange.Minute}, 1, "3 6 9"},
		{jumping, Options{From: from(7)}, 100, "2 3 4 5 6 7 8 9"},
		{jumping, Options{From: from(6), Interval: 3 * exchange.Minute}, 100, "3 6 9"},
		{jumping, Options{From: from(7), Jumps: JumpsAreSplits}, 100, "0 1 2 3 4 5 6 7 8 9"},
	} {
		stream, _ := openStream(t, folder(t, "BTCUSDT.csv", c.content), c.options)
		var got []string
		for bar, err := range stream.Bars(c.warmup) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, fmt.Sprint(bar.OpenTime.Sub(start).Minutes()))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v with %d to warm up: got %v, want %s", c.options, c.warmup, got, c.want)
		}
	}
}
