#!/bin/sh
# Installs the pinned libraries and linters into .sdks/ at the repository root, and builds the Go
# adapter there. An install is repeated only when its lock file changes.
set -eu

adapters=$(cd "$(dirname "$0")" && pwd)
sdks=$(cd "$adapters/../.." && pwd)/.sdks
debian_gopath=/usr/share/gocode

check_prerequisites() {
    complete=true
    node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' 2>/dev/null ||
        missing "node 20 or later"
    command -v npm >/dev/null || missing "npm"
    python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
        missing "python3 3.11 or later, with venv (Debian: python3-venv)"
    command -v go >/dev/null || missing "go (Debian: golang-go)"
    [ -d "$debian_gopath/src/golang.org/x/net/idna" ] ||
        missing "x/net/idna in $debian_gopath (Debian: golang-golang-x-net-dev)"
    "$complete"
}

missing() {
    echo "install.sh: missing $1" >&2
    complete=false
}

install_node() {
    lock=$adapters/node/package-lock.json
    if ! cmp -s "$lock" "$sdks/node/installed"; then
        echo "Installing the Node libraries" >&2
        rm -rf "$sdks/node"
        mkdir -p "$sdks/node"
        cp "$adapters/node/package.json" "$lock" "$sdks/node/"
        (cd "$sdks/node" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error)
        cp "$lock" "$sdks/node/installed"
    fi
    # ES modules find packages only in a node_modules above the importing file.
    ln -sfn ../../.sdks/node/node_modules "$adapters/node_modules"
}

install_python() {
    lock=$adapters/python/requirements.txt
    if ! cmp -s "$lock" "$sdks/python/installed" || [ ! -x "$sdks/python/bin/python" ]; then
        echo "Installing the Python libraries" >&2
        python3 -m venv --clear "$sdks/python"
        "$sdks/python/bin/python" -m pip install --quiet --no-deps --no-compile --requirement "$lock"
        # Compiles only what the adapter imports, so its first start is no slower than later ones.
        "$sdks/python/bin/python" -c 'import adcp.signing'
        cp "$lock" "$sdks/python/installed"
    fi
}

build_go() {
    # Debian's "1:0.7.0+dfsg-1" is upstream's 0.7.0.
    x_net=$(dpkg-query --show --showformat='${Version}' golang-golang-x-net-dev 2>/dev/null |
        sed 's/^[0-9]*://; s/[+-].*//')
    cd "$adapters/go"
    GO111MODULE=off GOPATH=$debian_gopath GOCACHE=$sdks/go/cache CGO_ENABLED=0 \
        go build -ldflags "-X main.xNetVersion=${x_net:-unknown}" -o "$sdks/go/peer" .
}

check_prerequisites
install_node
install_python
build_go
