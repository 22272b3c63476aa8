package table

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
)

// Walker finds the tables in a file, an archive, a folder or standard input.
type Walker struct {
	Options
	// Visit is given each table, which can be read only until it returns.
	Visit func(*Table) error
	// Skip is told of each file in a folder or archive that failed with ErrNoTable,
	// whether from Visit or before it. A file that was asked for by name fails instead.
	Skip func(error)
}

// Walk visits the tables at path, in order of name. The path "-" is Stdin.
func (w Walker) Walk(ctx context.Context, path string) error {
	if path == "-" {
		return w.stream(ctx, "stdin", w.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return w.folder(ctx, path)
	case !info.Mode().IsRegular():
		return w.stream(ctx, path, file)
	}
	return w.unpack(ctx, stored(path, file, info.Size()))
}

func (w Walker) folder(ctx context.Context, root string) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", root, err)
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Type()&^fs.ModeSymlink != 0 || !isTableName(name):
			return nil
		}
		return w.optional(w.Walk(ctx, filepath.Join(root, name)))
	})
}

func (w Walker) optional(err error) error {
	if errors.Is(err, ErrNoTable) {
		w.Skip(err)
		return nil
	}
	return err
}

// isTableName picks the files of a folder or archive that are worth opening.
func isTableName(name string) bool {
	extensions := strings.Fields(".csv .tsv .txt .json .jsonl .ndjson .feather .arrow .parquet .pq .gz .zip")
	return !strings.HasPrefix(filepath.Base(name), ".") && slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// stream reads input that can be read only once by way of a temporary file.
func (w Walker) stream(ctx context.Context, name string, in io.Reader) error {
	return spool(ctx, name, &limitedReader{in: in, left: maxFileBytes, err: errTooLarge}, func(file *os.File, size int64) error {
		return w.unpack(ctx, stored(name, file, size))
	})
}

func spool(ctx context.Context, name string, in io.Reader, use func(file *os.File, size int64) error) error {
	file, err := os.CreateTemp("", "gptui-table-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	var size int64
	done := make(chan error, 1)
	go func() { // a read from a terminal or pipe cannot be interrupted
		var err error
		size, err = io.Copy(file, in)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return use(file, size)
}

var (
	errTooLarge = fmt.Errorf("larger than the limit of %d GiB: split the file", maxFileBytes>>30)
	errExpands  = fmt.Errorf("decompresses past the limit of %d GiB or %d times its size", maxFileBytes>>30, maxExpansion)
)

// source is a file's bytes, or those of something packed inside it.
type source struct {
	name    string
	open    func() (io.Reader, error) // from the start, any number of times
	size    int64                     // an estimate unless at is set
	at      io.ReaderAt               // nil inside compression
	limit   int64                     // the most bytes that it may decompress to
	nesting int
}

func stored(name string, at io.ReaderAt, size int64) source {
	return source{
		name: name, size: size, at: at,
		open:  func() (io.Reader, error) { return io.NewSectionReader(at, 0, size), nil },
		limit: min(max(size*maxExpansion, minExpanded), maxFileBytes),
	}
}

func (s source) fail(err error) error { return fmt.Errorf("%s: %w", s.name, err) }

// unpack tells the form of s from its first bytes and visits the tables in it.
func (w Walker) unpack(ctx context.Context, s source) error {
	if s.size > maxFileBytes {
		return s.fail(errTooLarge)
	}
	if s.nesting > maxNesting {
		return s.fail(fmt.Errorf("archives nested past the limit of %d", maxNesting))
	}
	in, err := s.open()
	if err != nil {
		return s.fail(err)
	}
	magic, err := io.ReadAll(io.LimitReader(in, 8))
	if err != nil {
		return s.fail(err)
	}
	is := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }
	var f format
	switch {
	case is("\x1f\x8b"):
		return w.unpack(ctx, gunzip(s))
	case s.at == nil && (is("PK\x03\x04") || is("PAR1") || is("ARROW1")):
		return spool(ctx, s.name, io.MultiReader(bytes.NewReader(magic), in), func(file *os.File, size int64) error {
			s.at, s.size = file, size
			return w.unpack(ctx, s)
		})
	case is("PK\x03\x04"):
		return w.unzip(ctx, s)
	case is("PAR1"):
		f = &parquetFile{source: s}
	case is("ARROW1"):
		f = &featherFile{source: s}
	case is("SQLite f"):
		err = errors.New("this is a database, not a table: for a journal, `gptui export JOURNAL --table bars` prints one")
	case is("FEA1"):
		err = errors.New("this is Feather version 1: save it again as version 2")
	case is("\xd0\xcf\x11\xe0"):
		err = errWorkbook
	default:
		f, err = openText(s)
	}
	if err != nil {
		return s.fail(err)
	}
	t, err := newTable(ctx, s.name, f, w.Options)
	if err != nil {
		return s.fail(err)
	}
	return w.Visit(t)
}

var errWorkbook = errors.New("this is a spreadsheet workbook: save the sheet as CSV")

func gunzip(s source) source {
	inner := source{name: s.name, limit: s.limit, nesting: s.nesting + 1}
	if s.at != nil {
		var trailer [4]byte // the size that gzip records, which a damaged file gets wrong
		if _, err := s.at.ReadAt(trailer[:], s.size-4); err == nil {
			inner.size = min(int64(binary.LittleEndian.Uint32(trailer[:])), s.limit)
		}
	}
	inner.open = func() (io.Reader, error) {
		in, err := s.open()
		if err != nil {
			return nil, err
		}
		plain, err := gzip.NewReader(in)
		if err != nil {
			return nil, damaged("gzip", err)
		}
		return &limitedReader{in: unpacking{plain, "gzip"}, left: s.limit, err: errExpands}, nil
	}
	return inner
}

func (w Walker) unzip(ctx context.Context, s source) error {
	archive, err := zip.NewReader(s.at, s.size)
	if err != nil {
		return s.fail(damaged("zip", err))
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	left := uint64(s.limit)
	var members []*zip.File
	for _, member := range archive.File {
		if member.Name == "xl/workbook.xml" || member.Name == "content.xml" {
			return s.fail(errWorkbook)
		}
		// pandas names the only member of prices.zip "prices".
		if !isTableName(member.Name) && len(archive.File) > 1 {
			continue
		}
		if member.UncompressedSize64 > left { // archive/zip holds each member to its stated size
			return s.fail(errExpands)
		}
		left -= member.UncompressedSize64
		members = append(members, member)
	}
	if len(members) == 0 {
		return s.fail(ErrNoTable)
	}
	for _, member := range members {
		err := w.unpack(ctx, source{
			name: s.name + "/" + member.Name, size: int64(member.UncompressedSize64),
			limit: s.limit / int64(len(members)), nesting: s.nesting + 1,
			open: func() (io.Reader, error) {
				in, err := member.Open()
				if err != nil {
					return nil, damaged("zip", err)
				}
				return unpacking{in, "zip"}, nil
			},
		})
		if len(members) > 1 {
			err = w.optional(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
