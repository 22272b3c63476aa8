#!/bin/sh
# Remakes docs/demo.png from a real run of `gptui demo FILE`. Needs tmux, chromium and DejaVu Sans Mono.
# FILE holds BTCUSDT 1m bars of May 2021, such as: gptui fetch BTCUSDT --from 2021-04-01 --to 2021-05-20
set -eu
bars=$(realpath "${1:?usage: screenshot.sh FILE}")
cd "$(dirname "$0")/.."
columns=150 rows=44
work=$(mktemp -d)
tmux() { command tmux -u -S "$work/tmux" -f /dev/null "$@"; }
trap 'tmux kill-server; rm -rf "$work"' EXIT

# await returns once the screen shows a text.
await() {
	for _ in $(seq 1800); do
		tmux capture-pane -p | grep -q "$1" && return
		sleep 0.1
	done
	echo "the demo never showed: $1" >&2
	exit 1
}

go build -o "$work/gptui" ./cmd/gptui
printf '[display]\ntheme = "dark"\n' >"$work/config.toml"
tmux new-session -d -x $columns -y $rows env -u NO_COLOR -u CI TERM=xterm-256color COLORTERM=truecolor \
	"$work/gptui" demo "$bars" --from 2021-05-19T12:10:00Z --strategy trend --speed 60 --config "$work/config.toml" --journal "$work/demo.db"
await '● live'
tmux send-keys s 2h Tab 'risk 10' Tab '3%' Tab 1.5r Enter
await 'manual sold'
tmux send-keys +
await '12:3[0-9]:.. UTC'
{
	cat scripts/screenshot.html
	tmux capture-pane -p -e -N | sed 's/&/\&amp;/g; s/</\&lt;/g'
} >"$work/screen.html"

[ "$(id -u)" = 0 ] && set -- --no-sandbox || set --
chromium "$@" --headless --no-first-run --disable-background-networking --disable-component-update --disable-sync \
	--hide-scrollbars --user-data-dir="$work/chromium" --force-device-scale-factor=1 \
	--window-size=$((9 * columns + 24)),$((18 * rows + 24)) --screenshot=docs/demo.png "file://$work/screen.html"
