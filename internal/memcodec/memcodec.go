// Package memcodec saves values by copying their memory, which is many times quicker than gob.
// What it writes is good only for the same build on the same machine, and must not have been damaged.
package memcodec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"
)

// Codec saves and loads slices of T, which may hold numbers, strings, arrays, structs, slices and
// pointers, with no cycles. It is for one goroutine at a time.
type Codec[T any] struct{ part part }

// New returns a codec, or panics if T holds a map, an interface, a channel or a function.
func New[T any]() *Codec[T] { return &Codec[T]{partsOf(reflect.TypeFor[[]T](), 0)[0]} }

// Append adds values to data.
func (c *Codec[T]) Append(data []byte, values []T) []byte {
	return c.part.save(data, unsafe.Pointer(&values))
}

// Load returns the values at the start of data, which share no memory with it, and the rest of data.
func (c *Codec[T]) Load(data []byte) (values []T, rest []byte) {
	rest = c.part.load(data, unsafe.Pointer(&values))
	return values, rest
}

// part is a stretch of a value's memory: plain bytes, a string, a slice or a pointer.
type part struct {
	kind         reflect.Kind // Invalid for plain bytes
	offset, size uintptr      // for a slice or a pointer, size is that of an element

	// What a slice or a pointer leads to.
	element reflect.Type
	parts   []part
	// spare is unused room for elements, since one large allocation costs less than many small.
	spare      unsafe.Pointer
	spareCount int

	last string // most strings repeat the one before
}

func partsOf(t reflect.Type, offset uintptr) (parts []part) {
	add := func(more []part) {
		for _, next := range more {
			if n := len(parts) - 1; n >= 0 && parts[n].kind == reflect.Invalid && next.kind == reflect.Invalid {
				parts[n].size = next.offset + next.size - parts[n].offset
			} else {
				parts = append(parts, next)
			}
		}
	}
	switch kind := t.Kind(); {
	case kind <= reflect.Complex128:
		return []part{{offset: offset, size: t.Size()}}
	case kind == reflect.String:
		return []part{{kind: kind, offset: offset}}
	case kind == reflect.Slice || kind == reflect.Pointer:
		return []part{{kind: kind, offset: offset, size: t.Elem().Size(), element: t.Elem(), parts: partsOf(t.Elem(), 0)}}
	case kind == reflect.Array:
		for i := range uintptr(t.Len()) {
			add(partsOf(t.Elem(), offset+i*t.Elem().Size()))
		}
	case kind == reflect.Struct:
		for field := range t.Fields() {
			add(partsOf(field.Type, offset+field.Offset))
		}
	default:
		panic(fmt.Sprint("memcodec cannot hold a ", t))
	}
	return parts
}

type sliceHeader struct {
	first            unsafe.Pointer
	length, capacity int
}

// plainElements reports whether a slice's elements can be copied as one stretch.
func (p *part) plainElements() bool { return len(p.parts) == 1 && p.parts[0].kind == reflect.Invalid }

func (p *part) save(data []byte, value unsafe.Pointer) []byte {
	at := unsafe.Add(value, p.offset)
	switch p.kind {
	case reflect.Invalid:
		return append(data, unsafe.Slice((*byte)(at), p.size)...)
	case reflect.String:
		text := *(*string)(at)
		return append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	first, count := *(*unsafe.Pointer)(at), 1
	if first == nil {
		return append(data, 0)
	}
	if p.kind == reflect.Slice {
		count = (*sliceHeader)(at).length
	}
	data = binary.AppendUvarint(data, uint64(count+1))
	if p.plainElements() {
		return append(data, unsafe.Slice((*byte)(first), uintptr(count)*p.size)...)
	}
	for i := range uintptr(count) {
		for k := range p.parts {
			data = p.parts[k].save(data, unsafe.Add(first, i*p.size))
		}
	}
	return data
}

func (p *part) load(data []byte, value unsafe.Pointer) (rest []byte) {
	at := unsafe.Add(value, p.offset)
	if p.kind == reflect.Invalid {
		return data[copy(unsafe.Slice((*byte)(at), p.size), data):]
	}
	number, used := binary.Uvarint(data)
	data = data[used:]
	if p.kind == reflect.String {
		if p.last != string(data[:number]) {
			p.last = string(data[:number])
		}
		*(*string)(at) = p.last
		return data[number:]
	}
	if number == 0 {
		return data
	}
	count := int(number - 1)
	first := p.allocate(count)
	if *(*unsafe.Pointer)(at) = first; p.kind == reflect.Slice {
		(*sliceHeader)(at).length, (*sliceHeader)(at).capacity = count, count
	}
	if p.plainElements() {
		return data[copy(unsafe.Slice((*byte)(first), uintptr(count)*p.size), data):]
	}
	for i := range uintptr(count) {
		for k := range p.parts {
			data = p.parts[k].load(data, unsafe.Add(first, i*p.size))
		}
	}
	return data
}

func (p *part) allocate(count int) (first unsafe.Pointer) {
	const blockBytes = 16 << 10
	if p.spareCount <= count { // one stays over, so that spare never points past its block
		p.spareCount = max(count+1, blockBytes/int(max(p.size, 1)))
		p.spare = reflect.MakeSlice(reflect.SliceOf(p.element), p.spareCount, p.spareCount).UnsafePointer()
	}
	first = p.spare
	p.spare, p.spareCount = unsafe.Add(first, uintptr(count)*p.size), p.spareCount-count
	return first
}
