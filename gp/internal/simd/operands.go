//go:build (amd64 || arm64) && !noasm

package simd

import (
	"unsafe"

	"gptui/gp/matrix"
)

// at is the first element, as the assembly takes it.
func at(m *matrix.Dense) *float64 { return unsafe.SliceData(m.Data) }

// step is the stride in bytes.
func step(m *matrix.Dense) int { return 8 * m.Stride }
