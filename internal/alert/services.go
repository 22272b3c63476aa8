package alert

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf16"

	"gptui/internal/config"
	"gptui/internal/text"
)

// service is how one kind of URL wants its alerts.
type service struct {
	name, contentType string
	// escape keeps text from being read as a mention or as markup.
	escape func(string) string
	// body wraps escaped text. Without one, each alert is posted as a message.
	body func(words string, chat config.Secret) []byte
}

const asJSON = "application/json"

var services = map[string]service{
	"webhook":  {name: "webhook", contentType: asJSON},
	"telegram": {"Telegram", asJSON, strings.Clone, telegramBody},
	"discord":  {"Discord", asJSON, escapeDiscord, discordBody},
	"slack":    {"Slack", asJSON, strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace, slackBody},
	"ntfy":     {"ntfy", "text/plain; charset=utf-8", strings.Clone, func(words string, _ config.Secret) []byte { return []byte(words) }},
}

var (
	telegramPath = regexp.MustCompile(`^(.*/bot\d+:[^/]+)(/sendMessage|/)?$`)
	discordPath  = regexp.MustCompile(`^/api/(v\d+/)?webhooks/\d+/[^/]+/?$`)
	slackPath    = regexp.MustCompile(`^/services/T\w+/B\w+/\w+/?$`)
)

// recognise tells a service by the shape of its URLs, which holds behind a proxy of one's own too.
func recognise(u *url.URL) string {
	switch host := strings.ToLower(u.Hostname()); {
	case telegramPath.MatchString(u.Path) || host == "api.telegram.org":
		return "telegram"
	case discordPath.MatchString(u.Path):
		return "discord"
	case slackPath.MatchString(u.Path) || host == "hooks.slack.com":
		return "slack"
	case strings.HasPrefix(host, "ntfy."):
		return "ntfy"
	}
	return "webhook"
}

// telegramBody marks all the text as code, within which Telegram looks for no mention, command or link.
func telegramBody(words string, chat config.Secret) []byte {
	type entity struct {
		Type   string `json:"type"`
		Offset int    `json:"offset"`
		Length int    `json:"length"` // in UTF-16 units
	}
	return encode(struct {
		Chat      string   `json:"chat_id"`
		Text      string   `json:"text"`
		Entities  []entity `json:"entities"`
		NoPreview bool     `json:"disable_web_page_preview"`
	}{chat.Reveal(), words, []entity{{"code", 0, len(utf16.Encode([]rune(words)))}}, true})
}

var discordMarkup = regexp.MustCompile("[\\\\*_~|`<>\\[\\]#@]")

func escapeDiscord(words string) string { return discordMarkup.ReplaceAllString(words, `\$0`) }

func discordBody(words string, _ config.Secret) []byte {
	const suppressEmbeds = 1 << 2
	return encode(struct {
		Content  string              `json:"content"`
		Mentions map[string][]string `json:"allowed_mentions"`
		Flags    int                 `json:"flags"`
	}{words, map[string][]string{"parse": {}}, suppressEmbeds})
}

func slackBody(words string, _ config.Secret) []byte {
	return encode(struct {
		Text        string `json:"text"`
		Markup      bool   `json:"mrkdwn"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}{Text: words})
}

// encode is for values that hold only text and integers, which cannot fail.
func encode[T any](value T) []byte {
	encoded, _ := json.Marshal(value)
	return encoded
}

const (
	// maxChatBytes is under the least of the services' limits, Discord's 2,000 characters.
	maxChatBytes = 1900
	// maxLineRunes keeps one line within that, though escaping may take five bytes for each.
	maxLineRunes = 370
)

// chatText puts the first message, and as many more as fit, into one text with a line for each.
func chatText(messages []message, escape func(string) string) (words string, packed int) {
	for _, m := range messages {
		// The time is there because a retry can be much later. A line begins with no one's own text, as a list or a heading would.
		line := []rune(text.Printable(fmt.Sprintf("%.5s UTC %s: %s", m.Time[len("2006-01-02T"):], m.Session, strings.TrimSpace(m.Symbol+" "+m.Text))))
		if len(line) > maxLineRunes {
			line = append(line[:maxLineRunes], '…')
		}
		longer := strings.TrimPrefix(words+"\n"+escape(string(line)), "\n")
		if packed > 0 && len(longer) > maxChatBytes {
			break
		}
		words, packed = longer, packed+1
	}
	return words, packed
}
