package backtest

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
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
	return func(ctx context.Context, send func([]runner.Step) error) error {
		key, err := c.key(boundary, series, interval)
		if err != nil {
			return err
		}
		path := filepath.Join(c.Dir, key)
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			if size, whole := checkSum(file); whole {
				_ = os.Chtimes(path, time.Time{}, time.Now())
				return readSteps(io.NewSectionReader(file, 0, size), send)
			}
		}
		return c.fill(ctx, path, compute, send)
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
		buffered.Write(row)
	}
	err := buffered.Flush()
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checkSum reports whether a file ends in the checksum of the size bytes before.
func checkSum(file *os.File) (size int64, whole bool) {
	info, err := file.Stat()
	if err != nil || info.Size() < crc32.Size {
		return 0, false
	}
	sum, recorded := crc32.New(castagnoli), make([]byte, crc32.Size)
	size = info.Size() - crc32.Size
	if _, err := io.CopyN(sum, file, size); err != nil {
		return 0, false
	}
	_, err = io.ReadFull(file, recorded)
	return size, err == nil && slices.Equal(sum.Sum(nil), recorded)
}

func init() {
	gob.Register(record.Fit{})
	gob.Register(record.Boundary{})
	gob.Register(record.History{})
}

func readSteps(from io.Reader, send func([]runner.Step) error) error {
	for decoder := gob.NewDecoder(from); ; {
		var batch []runner.Step
		if err := decoder.Decode(&batch); err != nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return fmt.Errorf("read cached forecasts: %w", err)
		}
		if err := send(batch); err != nil {
			return err
		}
	}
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
	sum, keep := crc32.New(castagnoli), true
	encoder := gob.NewEncoder(io.MultiWriter(file, sum))
	err = compute(ctx, func(batch []runner.Step) error {
		if keep {
			written, err := file.Seek(0, io.SeekCurrent)
			keep = err == nil && written < c.MaxBytes/2 && encoder.Encode(batch) == nil
		}
		return send(batch)
	})
	if err == nil && keep {
		if _, err := file.Write(sum.Sum(nil)); err == nil && file.Close() == nil {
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
