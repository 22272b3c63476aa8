package alert

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"unicode/utf16"

	"gptui/exchange"
	"gptui/internal/config"
)

// TestMain lets no test dial anything but a loopback address, or look up a name.
func TestMain(m *testing.M) {
	transport := client.Transport.(*http.Transport)
	transport.Proxy = nil
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
			panic("a test dialled " + address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	m.Run()
}

const token = "s3cretT0ken"

// paths has a URL's path for each service.
var paths = map[string]string{
	"telegram": "/bot123:" + token + "/sendMessage?chat_id=-42&parse_mode=HTML",
	"discord":  "/api/webhooks/123/" + token,
	"slack":    "/services/T01/B02/" + token,
	"ntfy":     "/" + token,
	"webhook":  "/hook?key=" + token,
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func endpointAt(t *testing.T, host, service string) endpoint {
	t.Helper()
	if service == "ntfy" {
		host = "ntfy+" + host
	}
	e, err := newEndpoint(1, config.NewSecret(host+paths[service]))
	if err != nil || !strings.EqualFold(e.name, service) {
		t.Fatalf("%s was taken for %v: %v", service, e, err)
	}
	return e
}

func TestUsersTextStaysText(t *testing.T) {
	const note = "@everyone <!channel> <@U1> **b** [x](y) `c` & 📉"
	const line = "00:06 UTC night: BTCUSDT " + note
	quoted := func(s string) string { return string(encode(s)) }
	for service, want := range map[string]string{
		"telegram": fmt.Sprintf(`{"chat_id":"-42","text":%s,"entities":[{"type":"code","offset":0,"length":%d}],"disable_web_page_preview":true}`,
			quoted(line), len(utf16.Encode([]rune(line)))),
		"discord": `{"content":` + quoted("00:06 UTC night: BTCUSDT \\@everyone \\<!channel\\> \\<\\@U1\\> \\*\\*b\\*\\* \\[x\\](y) \\`c\\` & 📉") + `,"allowed_mentions":{"parse":[]},"flags":4}`,
		"slack":   `{"text":` + quoted("00:06 UTC night: BTCUSDT @everyone &lt;!channel&gt; &lt;@U1&gt; **b** [x](y) `c` &amp; 📉") + `,"mrkdwn":false,"unfurl_links":false,"unfurl_media":false}`,
		"ntfy":    line,
		"webhook": `{"session":"night","time":"2026-01-05T00:06:00Z","kind":"note","symbol":"BTCUSDT","text":` + quoted(note) + `}`,
	} {
		received := make(chan string, 1)
		server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			received <- fmt.Sprintf("%s %s %s", r.Method, r.URL, body)
		})
		e := endpointAt(t, server.URL, service)
		body, _ := e.pack([]message{{"night", "2026-01-05T00:06:00Z", "note", "BTCUSDT", note}})
		if err := e.send(t.Context(), body); err != nil {
			t.Fatal(err)
		}
		path, _, _ := strings.Cut(paths[service], "?chat_id")
		if got := <-received; got != "POST "+path+" "+want {
			t.Errorf("%s:\n got %s\nwant %s", service, got, want)
		}
	}
}

// These URLs are only read. Nothing is sent.
func TestServicesAreRecognisedByTheirOwnURLs(t *testing.T) {
	for given, want := range map[string]string{
		"https://api.telegram.org/bot1:a-b_c?chat_id=@room":     "Telegram",
		" https://discord.com/api/v10/webhooks/1/a-b?wait=true": "Discord",
		"https://hooks.slack.com/triggers/T1/2/a":               "Slack",
		"https://ntfy.sh/topic":                                 "ntfy",
		"slack+https://chat.example/hooks/a":                    "Slack",
		"webhook+https://ntfy.example/a":                        "webhook",
	} {
		if got, err := newEndpoint(1, config.NewSecret(given)); err != nil || got.name != want {
			t.Errorf("%s: got %v, %v, want %s", given, got, err, want)
		}
	}
	for _, given := range []string{
		"", token, config.Hidden, "telegram://" + token + "@telegram", "https://a b/" + token, "https:///" + token, "sms+https://a.example/" + token,
		"https://a.example/bot1:" + token + "/sendMessage", "https://a.example/%zz" + token, "ftp://a.example/" + token,
	} {
		if _, err := newEndpoint(2, config.NewSecret(given)); err == nil || strings.Contains(err.Error(), token) || !strings.Contains(err.Error(), "number 2") {
			t.Errorf("%s: got %v, want an error that gives its place and not its text", given, err)
		}
	}
}

func TestManyAlertsShareMessagesThatFit(t *testing.T) {
	var waiting []message
	for i := range MaxWaiting {
		waiting = append(waiting, message{"s", exchange.Time(0).String(), "note", "", fmt.Sprint(i, " ", strings.Repeat("&", i*i/9))})
	}
	e, lines, posts := endpointAt(t, "http://127.0.0.1", "slack"), 0, 0
	for ; len(waiting) > 0; posts++ {
		body, packed := e.pack(waiting)
		var got struct{ Text string }
		if err := json.Unmarshal(body, &got); err != nil || len(got.Text) > 2000 {
			t.Fatalf("a message of %d bytes: %v", len(got.Text), err)
		}
		waiting, lines = waiting[packed:], lines+1+strings.Count(got.Text, "\n")
	}
	if lines != MaxWaiting || posts >= MaxWaiting {
		t.Errorf("%d lines in %d posts, want %d lines in fewer", lines, posts, MaxWaiting)
	}
}

func TestNoFailureShowsTheURL(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	raw := func(answer string) *httptest.Server {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			connection, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(connection, answer, r.URL)
			connection.Close()
		})
	}
	for want, server := range map[string]*httptest.Server{
		"404 Not Found":     raw("HTTP/1.1 404 no %[1]s\r\n\r\nthere is no %[1]s"),
		"connection failed": raw("%s\r\n\r\n"),
		"307":               raw("HTTP/1.1 307 x\r\nLocation: " + elsewhere.URL + "%s\r\n\r\n"),
		"not trusted":       untrusted,
	} {
		for service := range paths {
			e := endpointAt(t, server.URL, service)
			err := e.send(t.Context(), nil)
			shown := fmt.Sprintf("%v %+v %#v %v", e, e, e, err)
			if !strings.Contains(shown, want) || strings.Contains(shown, token) || strings.Contains(shown, "127.0.0.1") {
				t.Errorf("%s: got %s, want %q and no part of the URL", service, shown, want)
			}
		}
	}
	lookup := &net.OpError{Op: "dial", Err: &net.DNSError{Name: token + ".example"}}
	if got := withoutURL(lookup).Error(); got != "its host was not found" {
		t.Errorf("a failed lookup: %s", got)
	}
}
