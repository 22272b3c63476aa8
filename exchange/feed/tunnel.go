package feed

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/proxy"
)

// dialStream connects to the stream's host, through the proxy that REST would use. The websocket
// library's own proxies lack socks5h and https, and panic on a refusal with no reason.
func (f *Feed) dialStream(ctx context.Context, address string) (net.Conn, error) {
	var through *url.URL
	if f.transport.Proxy != nil {
		scheme := map[string]string{"ws": "http", "wss": "https"}[f.streamURL.Scheme]
		var err error
		if through, err = f.transport.Proxy(&http.Request{URL: &url.URL{Scheme: scheme, Host: address}}); err != nil {
			return nil, err
		}
	}
	switch {
	case through == nil:
		return f.transport.DialContext(ctx, "tcp", address)
	case through.Scheme == "http" || through.Scheme == "https":
		return f.tunnel(ctx, through, address)
	}
	socks, err := proxy.FromURL(through, &net.Dialer{})
	if err != nil {
		return nil, err
	}
	return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
}

// tunnel has an HTTP proxy connect to an address.
func (f *Feed) tunnel(ctx context.Context, through *url.URL, address string) (net.Conn, error) {
	port := cmp.Or(through.Port(), map[string]string{"http": "80", "https": "443"}[through.Scheme])
	plain, err := f.transport.DialContext(ctx, "tcp", net.JoinHostPort(through.Hostname(), port))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { plain.Close() })()
	conn := plain
	if through.Scheme == "https" {
		conn = tls.Client(plain, &tls.Config{ServerName: through.Hostname(), RootCAs: f.rootCAs})
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := through.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	var reply *http.Response
	if err = request.Write(conn); err == nil {
		reply, err = http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // its body is the tunnel
	}
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	if err != nil {
		plain.Close()
		return nil, err
	}
	return conn, nil
}
