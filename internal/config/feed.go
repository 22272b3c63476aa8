package config

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"gptui/exchange/feed"
	"gptui/exchange/venue"
	"gptui/risk"
)

// Feed says where market data comes from.
type Feed struct {
	Venue     string `toml:"venue" json:"venue"`
	RESTURL   string `toml:"rest_url" json:"rest_url"`
	StreamURL string `toml:"stream_url" json:"stream_url"`
}

func defaultFeed() Feed {
	v, _ := venue.Named(venue.Default)
	return Feed{Venue: v.Name, RESTURL: v.RESTURL, StreamURL: v.StreamURL}
}

// Venue is the venue that the config names, or the zero one if there is no such venue.
func (c Config) Venue() feed.Venue {
	v, _ := venue.Named(c.Feed.Venue)
	return v
}

// OnVenue moves c to the named venue, if a name is given. Its hosts, fees and symbol replace
// those of the last venue, where they were that venue's defaults.
func (c Config) OnVenue(name string) Config {
	last := c.Venue()
	c.Feed.Venue = cmp.Or(name, c.Feed.Venue)
	next := c.Venue()
	if name == "" || next.Name == "" {
		return c
	}
	// A file that names no venue may still spell out the default one's hosts.
	for _, defaults := range []Feed{defaultFeed(), {RESTURL: last.RESTURL, StreamURL: last.StreamURL}} {
		if c.Feed.RESTURL == defaults.RESTURL {
			c.Feed.RESTURL = next.RESTURL
		}
		if c.Feed.StreamURL == defaults.StreamURL {
			c.Feed.StreamURL = next.StreamURL
		}
	}
	if c.Costs.FeeBps == last.TakerBps && c.Costs.MakerBps() == last.MakerBps {
		c.Costs = withFeesOf(next, c.Costs)
	}
	if slices.Equal(c.Symbols, []string{last.DefaultSymbol()}) {
		c.Symbols = []string{next.DefaultSymbol()}
	}
	return c
}

func withFeesOf(v feed.Venue, costs risk.Costs) risk.Costs {
	costs.FeeBps, costs.MakerFeeBps = v.TakerBps, nil
	if v.MakerBps != v.TakerBps {
		costs.MakerFeeBps = new(v.MakerBps)
	}
	return costs
}

// UnderFile returns the defaults that a TOML document is to be laid over: those of the venue that
// it names. A document that sets only the taker's fee sets the maker's too.
func (c Config) UnderFile(document []byte) Config {
	var set struct {
		Feed  struct{ Venue string }
		Costs struct {
			FeeBps *float64 `toml:"fee_bps"`
		}
	}
	_ = toml.Unmarshal(document, &set) // decoding the whole document reports what is wrong with it
	if set.Feed.Venue != "" {
		c = c.OnVenue(set.Feed.Venue)
	}
	if set.Costs.FeeBps != nil && c.Costs.MakerBps() == c.Venue().MakerBps {
		c.Costs.MakerFeeBps = nil
	}
	return c
}

// FeedConfig is what venue.Open takes. The config must have been resolved.
func (c Config) FeedConfig() feed.Config {
	return feed.Config{Venue: c.Feed.Venue, RESTURL: c.Feed.RESTURL, StreamURL: c.Feed.StreamURL, Interval: c.BarInterval()}
}

func (c Config) checkFeed() error {
	v, err := venue.Named(c.Feed.Venue)
	if err != nil {
		return fmt.Errorf("feed.venue: %w", err)
	}
	if err := checkURL(v, v.ParseRESTURL, c.Feed.RESTURL); err != nil {
		return fmt.Errorf("feed.rest_url: %w", err)
	}
	if err := checkURL(v, v.ParseStreamURL, c.Feed.StreamURL); err != nil {
		return fmt.Errorf("feed.stream_url: %w", err)
	}
	return within("the number of symbols on "+v.Name, len(c.Symbols), 1, v.MaxSymbols)
}

func checkURL(v feed.Venue, parse func(string) (*url.URL, error), raw string) error {
	u, err := parse(raw)
	if err != nil {
		return err
	}
	return venue.CheckHost(v, u)
}
