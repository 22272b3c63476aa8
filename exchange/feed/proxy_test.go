package feed_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"gptui/exchange"
	"gptui/exchange/sim"
	"gptui/exchange/venue"
)

// tunnel joins a proxy's client to the simulator, whatever it asked for.
func tunnel(t *testing.T, client net.Conn, server *sim.Server) {
	defer client.Close()
	upstream, err := server.Dial(t.Context(), "", "")
	if err != nil {
		return
	}
	defer upstream.Close()
	go io.Copy(upstream, client) //nolint:errcheck // it ends when either side does
	_, _ = io.Copy(client, upstream)
}

// serveOnLoopback hands each connection to serve, and returns the address.
func serveOnLoopback(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

func TestEveryKindOfProxyCarriesTheStream(t *testing.T) {
	server := newServer(t, sim.Config{TLS: true, Speed: 60})
	secure := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
			tunnel(t, conn, server)
		}
	}))
	defer secure.Close()
	socks := serveOnLoopback(t, func(conn net.Conn) {
		for _, reply := range []string{"\x05\x00", "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"} {
			_, _ = conn.Read(make([]byte, 256))
			fmt.Fprint(conn, reply)
		}
		tunnel(t, conn, server)
	})
	curt := serveOnLoopback(t, func(conn net.Conn) {
		defer conn.Close()
		_, _ = http.ReadRequest(bufio.NewReader(conn))
		fmt.Fprint(conn, "HTTP/1.1 407\r\n\r\n") // with no reason phrase
	})

	for proxy, want := range map[string]exchange.State{secure.URL: exchange.StateLive, "socks5h://" + socks: exchange.StateLive, "http://" + curt: ""} {
		config := server.FeedConfig()
		config.RootCAs.AddCert(secure.Certificate())
		config.Dial, config.Transport = new(net.Dialer).DialContext, inMemory(server)
		f, _ := venue.Open(config)
		proxyURL, _ := url.Parse(proxy)
		f.SetProxy(proxyURL)
		if _, err := f.Connect(t.Context()); err != nil {
			t.Fatal(err)
		}
		events := make(chan exchange.Event)
		f.Watch(btc, f.Now())
		go f.Run(t.Context(), events) //nolint:errcheck // a failure shows as a timeout
		for reached, timeout := false, time.After(time.Minute); !reached; {
			select {
			case event := <-events:
				status, ok := event.(exchange.Status)
				reached = ok && status.State == want
			case <-timeout:
				t.Fatalf("%s: no status %q", proxy, want)
			}
		}
	}
}

// inMemory carries REST past the proxy, so that only the stream depends on it.
func inMemory(server *sim.Server) http.RoundTripper {
	return &http.Transport{DialContext: server.Dial, TLSClientConfig: &tls.Config{RootCAs: server.FeedConfig().RootCAs}}
}
