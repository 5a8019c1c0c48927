#!/bin/sh
# Installs the pinned libraries and linters into .sdks/ at the repository root, and builds the Go
# adapter there. An install is repeated only when its lock file changes.
# --survey adds the libraries that survey.json's quick peers do without, and --history adds to those
# the releases of history.json. --mutants adds to those pytest and the libraries' own tests.
# --hops adds Express and Flask, for the servers of hops/.
set -eu

case ${1-} in
'' | --survey | --history | --mutants | --hops) ;;
*)
    echo "usage: install.sh [--survey | --history | --mutants | --hops]" >&2
    exit 2
    ;;
esac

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

# Takes the folder of a lock file, and the folder under .sdks to install it in.
install_node() {
    lock=$adapters/$1/package-lock.json
    if ! cmp -s "$lock" "$sdks/$2/installed"; then
        echo "Installing the Node libraries of $1/" >&2
        rm -rf "${sdks:?}/$2"
        mkdir -p "$sdks/$2"
        cp "$adapters/$1/package.json" "$lock" "$sdks/$2/"
        (cd "$sdks/$2" && npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error)
        cp "$lock" "$sdks/$2/installed"
    fi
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

# Takes the folder of a lock file. It installs for PYTHONPATH, on top of the environment above.
install_more_python() {
    lock=$adapters/$1/requirements.txt
    if ! cmp -s "$lock" "$sdks/$1/python/installed"; then
        echo "Installing the Python libraries of $1/" >&2
        rm -rf "${sdks:?}/$1/python"
        "$sdks/python/bin/python" -m pip install --quiet --no-deps --no-compile \
            --target "$sdks/$1/python" --requirement "$lock"
        cp "$lock" "$sdks/$1/python/installed"
    fi
}

# Takes npm or pypi, a package, its version, and the Python packages that it needs beyond the pinned
# ones. All else that it depends on is already there.
install_release() {
    folder=$sdks/history/$2-$3
    if [ ! -e "$folder/installed" ]; then
        echo "Installing $2 $3" >&2
        rm -rf "$folder"
        if [ "$1" = pypi ]; then
            # shellcheck disable=SC2086 # $4 is a list.
            "$sdks/python/bin/python" -m pip install --quiet --no-deps --no-compile \
                --target "$folder" "$2==$3" $4
        else
            mkdir -p "$folder/node_modules/$2"
            archive=$folder/$(npm pack --silent --pack-destination "$folder" "$2@$3")
            tar -xzf "$archive" -C "$folder/node_modules/$2" --strip-components 1
        fi
        touch "$folder/installed"
    fi
    if [ "$1" = npm ]; then
        # An adapter must lie beside the node_modules that it is to import from.
        ln -sfn ../node/node_modules "$sdks/history/node_modules"
        for part in node survey history; do
            mkdir -p "$folder/$part"
            cp "$adapters/$part"/*.mjs "$folder/$part/"
        done
    fi
}

install_history() {
    releases=$(node -p '
        require(process.argv[1]).libraries.flatMap(({ package: id, bugs, needs = {} }) =>
            bugs.flatMap((bug) => [bug.old, bug.new])
                .map((version) => [...id.split(":"), version, needs[version]].join(" ")),
        ).join("\n")' "$adapters/history.json")
    echo "$releases" | sort -u | while read -r registry package version needs; do
        install_release "$registry" "$package" "$version" "$needs"
    done
}

# The tests in the source packages of the libraries that mutants/libraries.json lists.
install_own_tests() {
    names=$(node -p 'require(process.argv[1]).libraries.flatMap(({ tests = [] }) => tests).join(" ")' \
        "$adapters/mutants/libraries.json")
    for name in $names; do
        pin=$(grep -h "^$name==" "$adapters/python/requirements.txt" "$adapters/survey/requirements.txt")
        folder=$sdks/mutants/tests/$name
        if [ ! -e "$folder/$pin" ]; then
            echo "Unpacking the tests of $pin" >&2
            rm -rf "$folder"
            "$sdks/python/bin/python" -m pip download --quiet --no-deps --no-binary "$name" \
                --dest "$folder" "$pin"
            tar -xzf "$folder"/*.tar.gz -C "$folder" --strip-components 1 --no-wildcards-match-slash \
                --wildcards '*/test*'
            touch "$folder/$pin"
        fi
    done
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
install_node node node
# ES modules find packages only in a node_modules above the importing file.
ln -sfn ../../.sdks/node/node_modules "$adapters/node_modules"
install_python
build_go
if [ -n "${1-}" ]; then
    more=survey
    [ "$1" != --hops ] || more=hops
    install_node "$more" "$more/node"
    ln -sfn "../../../.sdks/$more/node/node_modules" "$adapters/$more/node_modules"
    install_more_python "$more"
fi
if [ "${1-}" = --history ]; then
    install_history
fi
if [ "${1-}" = --mutants ]; then
    install_more_python mutants
    install_own_tests
fi
