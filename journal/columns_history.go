package journal

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"io"

	"gptui/exchange"
	"gptui/journal/record"
)

// packedBar is a bar as a history's blob holds it, little-endian and then deflated.
type packedBar struct {
	OpenTime                                       int64
	Open, High, Low, Close, Volume, TakerBuyVolume float64
	Trades                                         int64
	Missing                                        uint8
}

func historyColumns(c *row, r *record.History) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	intervalColumn(c, &r.Interval)
	packed := pack(r.Bars)
	largeBlob(c, "bars", &packed)
	if c.purpose == loading && len(packed) > 0 {
		var err error
		r.Bars, err = unpack(packed)
		c.fail(err)
	}
}

func pack(bars []exchange.Bar) []byte {
	if len(bars) == 0 {
		return nil
	}
	rows := make([]packedBar, len(bars))
	for i, b := range bars {
		rows[i] = packedBar{int64(b.OpenTime), b.Open, b.High, b.Low, b.Close, b.Volume, b.TakerBuyVolume, b.Trades, uint8(b.Missing)}
	}
	// None of these can fail on a buffer and a type of fixed size.
	var packed bytes.Buffer
	deflater, _ := flate.NewWriter(&packed, flate.BestSpeed)
	_ = binary.Write(deflater, binary.LittleEndian, rows)
	_ = deflater.Close()
	return packed.Bytes()
}

func unpack(deflated []byte) ([]exchange.Bar, error) {
	const mostBytes = 16 << 20
	packed, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(deflated)), mostBytes))
	if err != nil {
		return nil, err
	}
	rows := make([]packedBar, len(packed)/binary.Size(packedBar{}))
	if used, err := binary.Decode(packed, binary.LittleEndian, rows); err != nil || used != len(packed) {
		return nil, errors.New("it does not hold whole bars")
	}
	bars := make([]exchange.Bar, len(rows))
	for i, r := range rows {
		bars[i] = exchange.Bar{
			OpenTime: exchange.Time(r.OpenTime), Open: r.Open, High: r.High, Low: r.Low, Close: r.Close,
			Volume: r.Volume, TakerBuyVolume: r.TakerBuyVolume, Trades: r.Trades, Missing: exchange.Field(r.Missing),
		}
		if err := bars[i].Validate(); err != nil {
			return nil, err
		}
	}
	return bars, nil
}

func directionStateColumns(c *row, r *record.DirectionState) {
	timeAndSymbol(c, &r.Time, &r.Symbol)
	text(c, "book", &r.Book)
	text(c, "key", &r.Key)
	largeBlob(c, "state", &r.State)
}
