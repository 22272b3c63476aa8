package table

// The decoders of binary formats panic on some damage, and those of Arrow and Parquet allocate
// whatever length a file's metadata claims. Running out of memory cannot be recovered from, so
// the checks here run first, and fail harmlessly on a length that the file cannot hold.

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"
)

const maxPageHeaderBytes = 64 << 10 // writers cap a page's statistics at 4 KiB each

var errLength = errors.New("its metadata claims more than the file holds")

// damaged blames the file for a decoder's error, unless that is a limit's or the disk's.
func damaged(cause error) error {
	if _, disk := errors.AsType[*fs.PathError](cause); disk || cause == nil || errors.Is(cause, errExpands) || errors.Is(cause, errRows) || errors.Is(cause, errTooLarge) {
		return cause
	}
	return fmt.Errorf("the file is damaged or cut short, so fetch or save it again: %w", cause)
}

// blameFile is deferred around a decoder, to word its error or its panic as damage.
func blameFile(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	*err = damaged(*err)
}

// must sends a decoder's error the way of its panics, to blameFile.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// footer returns the metadata that precedes its own length and the magic at the end of the file.
func (s source) footer(magic string) []byte {
	end := s.Size() - 4 - int64(len(magic))
	length := int64(binary.LittleEndian.Uint32(s.read(end, 4)))
	return s.read(end-length, length)
}

func (s source) read(offset, length int64) []byte {
	if offset < 0 || length > s.Size()-offset {
		panic(errLength)
	}
	bytes := make([]byte, length)
	must(s.ReadAt(bytes, offset))
	return bytes
}

// checkParquet also holds the file to the limits on rows and on decompressed size.
func checkParquet(s source) (err error) {
	defer blameFile(&err)
	protocol, footer := new(thrift.CompactProtocol), s.footer("PAR1")
	var metadata spec.FileMetaData
	if err := thrift.NewDecoder(boundedThrift{protocol.NewReaderFromBytes(footer), len(footer)}).Decode(&metadata); err != nil {
		return err
	}
	if metadata.NumRows > MaxRows {
		return errRows
	}
	for _, group := range metadata.RowGroups {
		for _, column := range group.Columns {
			at := cmp.Or(column.MetaData.DictionaryPageOffset, column.MetaData.DataPageOffset)
			for end := at + column.MetaData.TotalCompressedSize; at < end; {
				reader := protocol.NewReaderFromBytes(s.read(at, min(end-at, maxPageHeaderBytes)))
				var page spec.PageHeader
				if err := thrift.NewDecoder(reader).Decode(&page); err != nil {
					return err
				}
				at += int64(reader.BytesRead()) + int64(page.CompressedPageSize)
				values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues)
				if page.CompressedPageSize < 0 || page.UncompressedPageSize < 0 || at > min(end, s.Size()) || values > MaxRows {
					return errLength
				}
				if err := s.left.take(int64(reader.BytesRead()) + int64(page.UncompressedPageSize)); err != nil {
					return err
				}
				// The reader checks the sum of every other kind of page.
				size := int64(page.CompressedPageSize)
				if page.Type == spec.DictionaryPage && page.CRC != 0 && crc32.ChecksumIEEE(s.read(at-size, size)) != uint32(page.CRC) {
					return errors.New("a page fails its checksum")
				}
			}
		}
	}
	return nil
}

type thriftReader = thrift.Reader // embedded under its own name, it would hide its method Reader

// boundedThrift refuses a list longer than the bytes there are.
type boundedThrift struct {
	thriftReader
	size int
}

func (r boundedThrift) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if int(list.Size) > r.size {
		return list, errLength
	}
	return list, err
}

// Where the flatbuffers of the Arrow format keep the fields that checkFeather follows.
const (
	footerSchema, footerDictionaries, footerBatches = 6, 8, 10
	schemaFields, schemaMetadata                    = 6, 8
	fieldChildren, fieldMetadata                    = 14, 16
	messageHeader, messageMetadata                  = 8, 12
	dictionaryBatch, batchVariadicCounts            = 6, 12
	blockBytes                                      = 24
)

func checkFeather(s source) (err error) {
	defer blameFile(&err)
	footer := flatRoot(s.footer("ARROW1"))
	visits := 0
	var checkFields func(parent flatTable, fields, metadata flatbuffers.VOffsetT)
	checkFields = func(parent flatTable, fields, metadata flatbuffers.VOffsetT) {
		if visits++; visits > maxColumns {
			panic(errColumns)
		}
		parent.list(metadata, 4)
		start, items := parent.list(fields, 4)
		for at := 0; at < len(items); at += 4 {
			checkFields(parent.follow(start+flatbuffers.UOffsetT(at)), fieldChildren, fieldMetadata)
		}
	}
	checkFields(footer.child(footerSchema), schemaFields, schemaMetadata)

	for _, slot := range []flatbuffers.VOffsetT{footerDictionaries, footerBatches} {
		for _, blocks := footer.list(slot, blockBytes); len(blocks) > 0; blocks = blocks[blockBytes:] {
			bytes := s.read(flatbuffers.GetInt64(blocks), int64(flatbuffers.GetInt32(blocks[8:])))
			if flatbuffers.GetInt32(bytes) == -1 { // the continuation marker
				bytes = bytes[4:]
			}
			message := flatRoot(bytes[4:])
			message.list(messageMetadata, 4)
			batch := message.child(messageHeader)
			if slot == footerDictionaries {
				batch = batch.child(dictionaryBatch)
			}
			for _, counts := batch.list(batchVariadicCounts, 8); len(counts) > 0; counts = counts[8:] {
				if flatbuffers.GetUint64(counts) > uint64(len(bytes)) {
					return errLength
				}
			}
		}
	}
	return nil
}

type flatTable struct{ flatbuffers.Table }

func flatRoot(bytes []byte) flatTable { return flatTable{flatbuffers.Table{Bytes: bytes}}.follow(0) }

func (t flatTable) follow(offset flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(offset)}}
}

func (t flatTable) child(slot flatbuffers.VOffsetT) flatTable {
	return t.follow(t.Pos + flatbuffers.UOffsetT(t.Offset(slot)))
}

// list returns the position and bytes of the list in slot, whose items are stride bytes each.
func (t flatTable) list(slot flatbuffers.VOffsetT, stride int) (flatbuffers.UOffsetT, []byte) {
	offset := flatbuffers.UOffsetT(t.Offset(slot))
	if offset == 0 {
		return 0, nil
	}
	start := t.Vector(offset)
	return start, t.Bytes[start:][:t.VectorLen(offset)*stride]
}
