package config

import (
	"fmt"

	"gptui/exchange/binance"
)

// Feed says where market data comes from.
type Feed struct {
	RESTURL   string `toml:"rest_url" json:"rest_url"`
	StreamURL string `toml:"stream_url" json:"stream_url"`
}

func defaultFeed() Feed {
	return Feed{RESTURL: binance.DefaultRESTURL, StreamURL: binance.DefaultStreamURL}
}

// Binance says where the feed is and which bars it reads. The config must have been resolved.
func (c Config) Binance() binance.Config {
	return binance.Config{RESTURL: c.Feed.RESTURL, StreamURL: c.Feed.StreamURL, Interval: c.BarInterval()}
}

func (c Config) checkFeed() error {
	if err := binance.CheckRESTURL(c.Feed.RESTURL); err != nil {
		return fmt.Errorf("feed.rest_url: %w", err)
	}
	if err := binance.CheckStreamURL(c.Feed.StreamURL); err != nil {
		return fmt.Errorf("feed.stream_url: %w", err)
	}
	return nil
}
