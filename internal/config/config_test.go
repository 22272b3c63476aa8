package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"

	"gptui/journal/record"
	"gptui/risk"
)

func load(t *testing.T, document string) (Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Load(path, Defaults())
	if err != nil {
		return c, err
	}
	return c.Resolve()
}

func TestExampleHoldsEveryDefault(t *testing.T) {
	example, err := os.ReadFile("../../config.example.toml")
	if err != nil {
		t.Fatal(err)
	}
	// As plain maps, so that a key missing from the example shows even if its default is zero.
	var got, want map[string]any
	defaults, _ := toml.Marshal(Defaults())
	if err := toml.Unmarshal(defaults, &want); err != nil {
		t.Fatal(err)
	}
	if err := toml.Unmarshal(example, &got); err != nil {
		t.Fatal(err)
	}
	for _, gateKey := range []string{"confidence", "skip", "risk_fraction"} {
		delete(want["books"].(map[string]any)[risk.Manual].(map[string]any), gateKey)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("config.example.toml differs from the defaults (-defaults +example):\n%s", diff)
	}
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	clean := "symbols = ['btcusdt', 'ETH/USDT', 'BTC-USDT']\n[costs]\nfee_bps = 7\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, document := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		c, err := load(t, document)
		if err != nil || !slices.Equal(c.Symbols, []string{"BTCUSDT", "ETHUSDT"}) || c.Costs != (risk.Costs{FeeBps: 7, SpreadBps: 1, SlippageBps: 0.5}) {
			t.Errorf("%q: got %v, %+v, %v", document, c.Symbols, c.Costs, err)
		}
	}
}

func TestBooksStartFromTheirDefaults(t *testing.T) {
	c, err := load(t, "[books.eager]\nconfidence = 0.3\n[books.bold]\nrisk_fraction = 2\n")
	if err != nil {
		t.Fatal(err)
	}
	want := Defaults().Books
	eager, bold := want[risk.Eager], want[risk.Main]
	eager.Confidence, bold.RiskFraction = 0.3, 2
	want[risk.Eager], want["bold"] = eager, bold
	if diff := cmp.Diff(want, c.Books); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for document, want := range map[string]string{
		"\n[costs]\nfee_pbs = 1":                  "line 3: unknown key costs.fee_pbs",
		"[books.main]\nconfidance = 1":            "unknown key books.main.confidance",
		"[costs]\nfee_bps = 'ten'":                `line 2, "fee_bps = 'ten'": wrong type`,
		"[costs]\nfee_bps = 7,5":                  `line 2, "fee_bps = 7,5"`,
		"capital =\u00a05":                        "no-break space",
		"[books.x]\nlong = 'clse > 1'":            "did you mean close",
		"[books.x]\nexit = 'true'":                "needs long or short",
		"[books.x]\nstop = '2%'":                  "need a rule",
		"[books.x]\nlong = 'true'\nstop = 2":      "2 sigma",
		"[books.x]\nlong = 'true'\nsize = '150%'": "max_leverage",
		"[books.x]\nhorizon = '5 days'":           "length of time",
		"[books.x]\nhorizon = '60d'":              "31d",
		"[costs]\nfee_bps = nan":                  "costs.fee_bps is NaN",
		"interval = '2m'":                         `unknown interval "2m"`,
		"symbols = []":                            "symbols",
		"[books.main]\ndaily_loss = 2":            "books.main.daily_loss is 2: it must be from 0 to 1",
		"[books.main]\nskip = ['feed']":           `books.main.skip has "feed"`,
		"[books.'=1+1']\nconfidence = 1":          "name a book",
		"[alerts]\nkinds = ['fills']":             `alerts.kinds has "fills"`,
		"[display]\nzone = 'Mars/Olympus'":        "display.zone",
		"[model]\nrefit_every = 501":              "refit_every",
		strings.Repeat("#", MaxFileBytes+1):       "1 MiB limit",
	} {
		if _, err := load(t, document); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", document, err, want)
		}
	}
}

func TestAlertsAreChosenByKindAndSymbol(t *testing.T) {
	alerts := Alerts{Kinds: []record.Kind{record.KindFill, record.KindHalt}, Symbols: []string{"ETHUSDT"}}
	for event, want := range map[*record.Event]bool{
		{Kind: record.KindFill, Symbol: "ETHUSDT"}: true,
		{Kind: record.KindFill, Symbol: "BTCUSDT"}: false,
		{Kind: record.KindGate, Symbol: "ETHUSDT"}: false,
		{Kind: record.KindHalt}:                    true,
	} {
		if got := alerts.Wants(*event); got != want {
			t.Errorf("%+v: got %v", event, got)
		}
	}
}

func TestEverySpellingOfABookKeepsTheDefaults(t *testing.T) {
	want := Defaults().Books
	changed := want[risk.Main]
	changed.Confidence = 0.5
	want[risk.Main] = changed
	for _, document := range []string{"[books.main]\nconfidence = 0.5", "books.main.confidence = 0.5", "books = {main = {confidence = 0.5}}"} {
		c, err := load(t, document)
		if diff := cmp.Diff(want, c.Books); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", document, err, diff)
		}
	}
	if _, err := load(t, "[books.Main]\nconfidence = 0.5"); err == nil || !strings.Contains(err.Error(), "beside main") {
		t.Errorf("books.Main: got %v, want a refusal", err)
	}
}
