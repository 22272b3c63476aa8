package backtest

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gptui/exchange"
	"gptui/internal/runner"
	"gptui/journal/record"
)

// Cache keeps each series' forecasts in a file, named for all that they depend on. It can only save
// time: a file that is missing, damaged or cannot be written costs a run of the model and nothing else.
type Cache struct {
	Dir string
	// Build identifies the program, so that no other's forecasts are taken.
	Build string
	// MaxBytes bounds the folder. The files that were used longest ago go first.
	MaxBytes int64
}

// around returns a source that reads the series' steps from the cache, or takes them from compute and keeps them.
func (c *Cache) around(compute source, boundary record.Boundary, series Series, interval exchange.Interval) source {
	const leastBytesPerBar = 700
	if int64(series.Count)*leastBytesPerBar > c.MaxBytes/2 { // it would be written only to be thrown away
		return compute
	}
	return func(ctx context.Context, send func([]runner.Step) error) error {
		key, err := c.key(boundary, series, interval)
		if err != nil {
			return err
		}
		path := filepath.Join(c.Dir, key)
		sent, whole, err := replay(path, send)
		if whole || err != nil {
			return err
		}
		return c.fill(ctx, path, compute, func(batch []runner.Step) error {
			if sent > 0 { // before the damage
				sent--
				return nil
			}
			return send(batch)
		})
	}
}

// replay sends the batches in a file, and reports how many there were and whether that was all.
func replay(path string, send func([]runner.Step) error) (sent int, whole bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false, nil
	}
	defer file.Close()
	_ = os.Chtimes(path, time.Time{}, time.Now())
	for codec := newBlockCodec(); ; sent++ {
		batch, ended := codec.read(file)
		if batch == nil {
			return sent, ended, nil
		}
		if err := send(batch); err != nil {
			return sent, false, err
		}
	}
}

func (c *Cache) key(boundary record.Boundary, series Series, interval exchange.Interval) (string, error) {
	sum := sha256.New()
	buffered := bufio.NewWriter(sum)
	fmt.Fprintf(buffered, "%q %v %#v %#v", c.Build, interval, boundary, series.Longer)
	for bar, err := range series.Bars {
		if err != nil {
			return "", err
		}
		row := append(buffered.AvailableBuffer(), bar.Phase[0], byte(bar.Missing))
		for _, number := range [...]float64{bar.Open, bar.High, bar.Low, bar.Close, bar.Volume, bar.TakerBuyVolume, bar.Mark} {
			row = binary.LittleEndian.AppendUint64(row, math.Float64bits(number))
		}
		row = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(row, uint64(bar.OpenTime)), uint64(bar.Trades))
		_, _ = buffered.Write(row) // Flush reports it
	}
	err := buffered.Flush()
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// fill runs compute, and puts its steps at path if they all came and take at most half of the cache.
func (c *Cache) fill(ctx context.Context, path string, compute source, send func([]runner.Step) error) error {
	_ = os.MkdirAll(c.Dir, 0o700) // if it fails, so does the next
	file, err := os.CreateTemp(c.Dir, "partial")
	if err != nil {
		return compute(ctx, send)
	}
	defer os.Remove(file.Name())
	defer file.Close()
	codec, room := newBlockCodec(), c.MaxBytes/2
	err = compute(ctx, func(batch []runner.Step) error {
		if room > 0 {
			written, err := codec.write(file, batch)
			if room -= int64(written); err != nil {
				room = 0
			}
		}
		return send(batch)
	})
	if err == nil && room > 0 {
		if _, err := file.Write(endMark[:]); err == nil && file.Close() == nil {
			_ = os.Rename(file.Name(), path)
		}
		c.trim()
	}
	return err
}

// trim removes the files that were used longest ago, until the rest fit.
func (c *Cache) trim() {
	entries, _ := os.ReadDir(c.Dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); total > c.MaxBytes {
			_ = os.Remove(filepath.Join(c.Dir, file.Name()))
		}
	}
}
