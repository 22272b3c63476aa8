package alert

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"

	"gptui/internal/config"
)

// client follows no redirect, which would hand the message to another host or drop its body.
// It keeps no connection, since alerts are rare and an idle one may have died.
var client = &http.Client{
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// endpoint is a URL that alerts are posted to. No service has a host of its own here: only the operator's URL is ever dialled.
type endpoint struct {
	service
	number int // its place in the config, from 1
	url    config.Secret
	chat   config.Secret // Telegram's chat_id
}

func newEndpoint(number int, secret config.Secret) (endpoint, error) {
	invalid := func(advice string) (endpoint, error) {
		return endpoint{}, fmt.Errorf("alerts.urls, number %d: %s", number, advice)
	}
	given := strings.TrimSpace(secret.Reveal())
	if given == config.Hidden {
		return invalid("`gptui config` hid this URL: write it in again")
	}
	u, err := url.Parse(given) // its error would quote the URL
	if err != nil {
		return invalid("this is not a URL: look for a space or a stray character")
	}
	name, scheme, named := strings.Cut(u.Scheme, "+")
	if named {
		u.Scheme = scheme
	} else {
		name = recognise(u)
	}
	e := endpoint{service: services[name], number: number}
	if e.name == "" || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return invalid("use the https:// URL that the service gave you, if need be with telegram+, discord+, slack+, ntfy+ or webhook+ before it")
	}
	if name == "telegram" {
		path := telegramPath.FindStringSubmatch(u.Path)
		if path == nil || u.Query().Get("chat_id") == "" {
			return invalid("a Telegram URL ends in /botTOKEN/sendMessage?chat_id=CHAT")
		}
		// The rest of the query could turn markup on.
		e.chat = config.NewSecret(u.Query().Get("chat_id"))
		u.Path, u.RawPath, u.RawQuery = path[1]+"/sendMessage", "", url.Values{"message_thread_id": u.Query()["message_thread_id"]}.Encode()
	}
	e.url = config.NewSecret(u.String())
	return e, nil
}

func (e endpoint) String() string { return fmt.Sprintf("URL %d (%s)", e.number, e.name) }

func (e endpoint) pack(messages []message) ([]byte, int) {
	if e.body == nil {
		return encode(messages[0]), 1
	}
	words, packed := chatText(messages, e.escape)
	return e.body(words, e.chat), packed
}

func (e endpoint) send(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.Reveal(), bytes.NewReader(body))
	if err != nil {
		return backoff.Permanent(errors.New("the URL is not valid"))
	}
	request.Header.Set("Content-Type", e.contentType)
	request.Header.Set("User-Agent", "gptui")
	response, err := client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close() // it is never read, since it may repeat the URL

	code := response.StatusCode
	refusal := fmt.Errorf("it answered %s", strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code))))
	switch {
	case code/100 == 2:
		return nil
	case code/100 != 5 && code != http.StatusTooManyRequests && code != http.StatusRequestTimeout:
		return backoff.Permanent(fmt.Errorf("%w: check the URL", refusal))
	}
	if seconds, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); seconds > 0 {
		wait := time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
		return fmt.Errorf("%w (%w)", refusal, &backoff.RetryAfterError{Duration: wait})
	}
	return refusal
}

const maxRetryAfter = 10 * time.Minute

// withoutURL puts a failure into fixed words. The original names the URL, and even its host may be the secret.
func withoutURL(err error) error {
	is := func(target error) bool { return errors.Is(err, target) }
	_, unknownHost := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case is(errTimeout) || is(context.DeadlineExceeded):
		return errTimeout
	case unknownHost:
		return errors.New("its host was not found")
	case untrusted:
		return errors.New("its certificate is not trusted")
	case is(syscall.ECONNREFUSED):
		return errors.New("its host refused the connection")
	}
	return errors.New("the connection failed")
}
