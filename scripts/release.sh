#!/usr/bin/env bash
# Builds dist/: an archive for each system, and their SHA-256 checksums.
#   scripts/release.sh [VERSION]        the default is what git describes
#   scripts/release.sh --compile-only   checks that the other systems' builds compile
set -euo pipefail
cd "$(dirname "$0")/.."
export CGO_ENABLED=0
targets=({linux,darwin,windows}/{amd64,arm64})

if [ "${1:-}" = --compile-only ]; then
  for target in darwin/arm64 windows/amd64; do # with the tests' own, every system and every processor
    # Optimising would nearly double the time and prove nothing more.
    GOOS=${target%/*} GOARCH=${target#*/} go build -gcflags='all=-N -l -dwarf=false' ./...
  done
  exit
fi

version=${1:-$(git describe --tags --always --dirty)}
rm -rf dist
for target in "${targets[@]}"; do
  name=gptui_${version}_${target/\//_}
  mkdir -p "dist/$name"
  GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath -ldflags "-s -w -X main.release=$version" -o "dist/$name/" ./cmd/gptui
  cp -R README.md CHANGELOG.md config.example.toml docs "dist/$name/"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/$name"
done
(cd dist && shasum -a 256 -- *.tar.gz >checksums.txt && cat checksums.txt)
