#!/bin/sh
# Reads each of the simulator's dialects with ccxt, and compares the result with what gptui reads.
# A wire and a dialect written from one misreading would agree with each other, but not with ccxt.
# It needs node and npm. Name venues to check only those. CCXT_DIR keeps ccxt between runs.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
ccxt=${CCXT_DIR:-$work}

[ -d "$ccxt/node_modules/ccxt" ] || npm install --silent --ignore-scripts --prefix "$ccxt" ccxt@4.5.92
(cd "$root" && go build -o "$work/gptui" ./cmd/gptui)
[ "$ccxt" = "$work" ] || ln -s "$ccxt/node_modules" "$work/node_modules"
cp "$root/scripts/ccxt.mjs" "$work"
cd "$work"
XDG_CONFIG_HOME=$work/config XDG_DATA_HOME=$work/data node ccxt.mjs "$@"
