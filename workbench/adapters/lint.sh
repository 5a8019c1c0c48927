#!/bin/sh
# Lints and type-checks the adapters and the templates, with the tools that install.sh provides.
set -eu

cd "$(dirname "$0")"
./install.sh
sdks=$(cd ../.. && pwd)/.sdks

node_modules/.bin/eslint --max-warnings 0 .
node_modules/.bin/tsc --project tsconfig.json

"$sdks/python/bin/ruff" check --quiet --no-cache python templates
"$sdks/python/bin/ruff" format --check --quiet --no-cache python templates
"$sdks/python/bin/python" -m mypy --strict --no-error-summary --cache-dir "$sdks/mypy" python templates

unformatted=$(gofmt -l go templates)
if [ -n "$unformatted" ]; then
    echo "lint.sh: run gofmt -w on: $unformatted" >&2
    exit 1
fi
export GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE="$sdks/go/cache" CGO_ENABLED=0
go vet ./go ./templates
