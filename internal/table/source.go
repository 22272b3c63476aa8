package table

import (
	"archive/zip"
	"context"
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

// source is a file's bytes, or those of something that was packed inside it.
type source struct {
	content
	ctx     context.Context
	name    string
	left    *allowance // what the outermost file may still decompress to
	nesting int
}

type content interface {
	io.ReaderAt
	Size() int64
}

func (s source) fromStart() io.Reader { return io.NewSectionReader(s, 0, endOfFile) }

// whole is for the formats that are read from their end.
func (s source) whole() *io.SectionReader { return io.NewSectionReader(s, 0, s.Size()) }

func (s source) fail(err error) error { return fmt.Errorf("%s: %w", s.name, err) }

// Walk visits the tables at path, in order of name. The path "-" is Stdin.
func (w Walker) Walk(ctx context.Context, path string) error {
	if path == "-" {
		return w.spool(source{ctx: ctx, name: "stdin"}, w.Stdin, newAllowance(maxFileBytes, errTooLarge))
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return w.unpack(source{content: io.NewSectionReader(file, 0, info.Size()), ctx: ctx, name: path})
	case !info.IsDir():
		return w.spool(source{ctx: ctx, name: path}, file, newAllowance(maxFileBytes, errTooLarge))
	}
	return fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.Type()&^fs.ModeSymlink != 0 || !isTableName(name):
			return nil
		}
		return w.member(w.Walk(ctx, filepath.Join(path, name)), true)
	})
}

// member passes on the result of reading a file or sheet. One of several need not hold a table.
func (w Walker) member(err error, oneOfSeveral bool) error {
	if oneOfSeveral && errors.Is(err, ErrNoTable) {
		w.Skip(err)
		return nil
	}
	return err
}

// isTableName picks the files of a folder or archive that are worth opening. Excel's lock files begin with ~$.
func isTableName(name string) bool {
	extensions, base := strings.Fields(".csv .tsv .txt .json .jsonl .ndjson .feather .arrow .parquet .pq .xlsx .gz .zip"), filepath.Base(name)
	return !strings.HasPrefix(base, ".") && !strings.HasPrefix(base, "~$") && slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// unpack tells the form of s from its first bytes and visits the tables in it.
func (w Walker) unpack(s source) error {
	if s.nesting == 0 {
		s.left = newAllowance(min(max(s.Size()*maxExpansion, minExpanded), maxFileBytes), errExpands)
	}
	magic, err := io.ReadAll(io.LimitReader(s.fromStart(), 8))
	is := func(prefix string) bool { return strings.HasPrefix(string(magic), prefix) }
	t := &Table{Name: s.name, source: s}
	switch {
	case err != nil:
	case s.nesting == 0 && s.Size() > maxFileBytes:
		err = errTooLarge
	case s.nesting > maxNesting:
		err = fmt.Errorf("archives nested past the limit of %d", maxNesting)
	case is("\x1f\x8b"):
		in, err := gzip.NewReader(s.fromStart())
		return w.decompress(s, in, err)
	case is("PK\x03\x04"):
		return w.unzip(s)
	case is("PAR1"):
		t.format, err = t.scanParquet, checkParquet(s)
	case is("ARROW1"):
		t.format, err = t.scanFeather, checkFeather(s)
	case is("SQLite f"):
		err = errors.New("this is a database, not a table: for a journal, `gptui export JOURNAL --table bars` prints one")
	case is("FEA1"):
		err = errors.New("this is Feather version 1: save it again as version 2")
	case is("\xd0\xcf\x11\xe0"):
		err = errWorkbook
	default:
		err = t.openText()
	}
	if err != nil {
		return s.fail(err)
	}
	return w.visit(t)
}

// decompress visits the tables in what a decompressor yields, unless it failed to open.
func (w Walker) decompress(s source, in io.Reader, err error) error {
	if err != nil {
		return s.fail(damaged(err))
	}
	s.nesting++
	return w.spool(s, in, s.left)
}

func (w Walker) unzip(s source) error {
	archive, err := zip.NewReader(s, s.Size())
	if err != nil {
		return s.fail(damaged(err))
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	has, size := map[string]bool{}, 0.0 // archive/zip holds each member to its stated size
	for _, member := range archive.File {
		has[member.Name], size = true, size+float64(member.UncompressedSize64)
	}
	// pandas names the only member of prices.zip "prices".
	members := slices.DeleteFunc(archive.File, func(member *zip.File) bool { return len(has) > 1 && !isTableName(member.Name) })
	switch {
	case size > float64(s.left.bytes.Load()):
		return s.fail(errExpands)
	case has["xl/workbook.xml"]:
		return w.workbook(s)
	case has["content.xml"] || has["xl/workbook.bin"]:
		return s.fail(errWorkbook)
	case len(members) == 0:
		return s.fail(ErrNoTable)
	}
	for _, member := range members {
		inner := s
		inner.name += "/" + member.Name
		in, err := member.Open()
		if err := w.member(w.decompress(inner, in, err), len(members) > 1); err != nil {
			return err
		}
	}
	return nil
}
