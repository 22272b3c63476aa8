package sim

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"

	"gptui/exchange/feed"
)

// The URLs to use with Transport and Dial. No real host can have their name.
const (
	host      = "simulator.invalid"
	RESTURL   = "http://" + host
	StreamURL = "ws://" + host
)

// FeedConfig is what venue.Open takes to read s in memory.
func (s *Server) FeedConfig() feed.Config {
	config := feed.Config{Venue: s.dialect.name, RESTURL: RESTURL, StreamURL: StreamURL, Interval: s.interval, Dial: s.Dial}
	if s.certificate != nil {
		config.RESTURL, config.StreamURL, config.RootCAs = "https://"+host, "wss://"+host, x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM(s.certificate)
	}
	return config
}

// Transport sends every request to s, in memory.
func (s *Server) Transport() http.RoundTripper { return s.transport }

// Dial connects to s in memory, whatever the address.
func (s *Server) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case s.pipes.arrivals <- server:
		return client, nil
	case <-s.pipes.life.Done():
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// pipeListener accepts what Dial makes.
type pipeListener struct {
	arrivals chan net.Conn
	life     context.Context
	end      context.CancelFunc
}

func newPipeListener(ctx context.Context) *pipeListener {
	life, end := context.WithCancel(ctx)
	return &pipeListener{arrivals: make(chan net.Conn), life: life, end: end}
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.arrivals:
		return conn, nil
	case <-l.life.Done():
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) Close() error {
	l.end()
	return nil
}

func (l *pipeListener) Addr() net.Addr { return &net.UnixAddr{Net: "pipe", Name: "simulator"} }
