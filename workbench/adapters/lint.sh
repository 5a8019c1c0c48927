#!/bin/sh
# Lints and type-checks the adapters and the templates, with the tools that install.sh provides.
# The types of adapters whose libraries need `install.sh --survey` are checked only with --survey,
# and those of the Express and Flask servers only with --hops.
set -eu

cd "$(dirname "$0")"
./install.sh "$@"
sdks=$(cd ../.. && pwd)/.sdks

node_modules/.bin/eslint --max-warnings 0 .
node_modules/.bin/tsc --project tsconfig.json

"$sdks/python/bin/ruff" check --quiet --no-cache python survey history hops planted signers templates
"$sdks/python/bin/ruff" format --check --quiet --no-cache python survey history hops planted signers templates
check_python_types() {
    "$sdks/python/bin/python" -m mypy --strict --no-error-summary --cache-dir "$sdks/mypy" "$@" python
}
if [ $# -eq 0 ]; then
    check_python_types templates planted signers survey/adcp_peer.py survey/message_signatures_peer.py \
        hops/adcp_options.py hops/starlette_server.py
elif [ "$1" = --hops ]; then
    node_modules/.bin/tsc --project hops/tsconfig.json
    PYTHONPATH=$sdks/hops/python check_python_types hops
else
    node_modules/.bin/tsc --project survey/tsconfig.json
    PYTHONPATH=$sdks/survey/python check_python_types --follow-untyped-imports \
        --allow-untyped-calls templates survey history
fi

for adapter in survey/*.mjs survey/*.py history/*.mjs history/*.py; do
    if [ "$(wc -l <"$adapter")" -gt 40 ]; then
        echo "lint.sh: $adapter has more than 40 lines" >&2
        exit 1
    fi
done

unformatted=$(gofmt -l go hops/*.go templates)
if [ -n "$unformatted" ]; then
    echo "lint.sh: run gofmt -w on: $unformatted" >&2
    exit 1
fi
export GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE="$sdks/go/cache" CGO_ENABLED=0
go vet ./go
go vet hops/server.go
# Each template is a program of its own.
for template in templates/*.go; do
    go vet "$template"
done
