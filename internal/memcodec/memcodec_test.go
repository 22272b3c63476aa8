package memcodec

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
)

type inner struct {
	Flag  bool
	Edges [3]float32
	Name  string
}

type outer struct {
	Small  uint8
	Large  float64
	Pairs  [2]inner
	Next   *inner
	List   []inner
	Padded []struct {
		A int64
		B bool
	}
	Count *int
}

func TestValuesComeBack(t *testing.T) {
	random, saver, loader := rand.New(rand.NewSource(1)), New[outer](), New[outer]()
	batches, data := [][]outer{nil, {}, {{}}}, []byte(nil)
	for range 20 {
		value, _ := quick.Value(reflect.TypeFor[[]outer](), random)
		batches = append(batches, value.Interface().([]outer))
	}
	for _, batch := range batches {
		data = saver.Append(data, batch)
	}
	loaded, rest := make([][]outer, len(batches)), data
	for i := range loaded {
		loaded[i], rest = loader.Load(rest)
	}
	if clear(data); !reflect.DeepEqual(loaded, batches) || len(rest) > 0 {
		t.Errorf("the values differ, with %d bytes left", len(rest))
	}
}
