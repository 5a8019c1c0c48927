#!/usr/bin/env bash
# Installs the packages of a folder as a user would, in an empty folder and with no Rust on the path.
# It then runs the command, the example adapters and the action's step.
set -euo pipefail
dist=$(cd "$1" && pwd)
repository=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir bin
for tool in node npm python3; do ln -s "$(command -v "$tool")" bin; done
PATH=$work/bin:/usr/bin:/bin
if command -v cargo; then echo "Rust is still on the path." && exit 1; fi
cp "$repository"/packaging/examples/peer.* .

# A real library has findings, so a first run fails and an accepted one passes.
compare() {
    local sigdiff=$1 status=0
    "$sigdiff" diff --cases 500 | tail -n 1
    "$sigdiff" diff --cases 300 --peer-cmd "$2" >first.txt || status=$?
    head -n 1 first.txt
    [ "$status" = 1 ]
    "$sigdiff" diff --cases 300 --peer-cmd "$2" --baseline "$3" --accept >/dev/null
    "$sigdiff" diff --cases 300 --peer-cmd "$2" --baseline "$3" | tail -n 1
}

echo "== The wheel"
python3 -m venv venv
venv/bin/pip install --quiet --no-index "$dist"/*.whl
venv/bin/pip install --quiet http-message-signatures==3.0.0 mypy
venv/bin/mypy --strict peer.py
compare venv/bin/sigdiff 'venv/bin/python peer.py' python.json

echo "== The npm tarballs"
echo '{}' >package.json
# A lock file also lists the tarballs of a project's other platforms.
tar -xzf "$dist/sigdiff-$(node --print 'process.platform + "-" + process.arch')"-*.tgz
sed -i.old "s/$(node --print process.platform)/sunos/g" package/package.json
npm pack --silent ./package >/dev/null
npm install --save-dev --offline --ignore-scripts --loglevel=error "$dist"/*.tgz ./sigdiff-sunos-*.tgz
npm ci --offline --ignore-scripts --loglevel=error
npm install --ignore-scripts --loglevel=error http-message-signatures@1.0.6 typescript@5.9.3 @types/node@20.19.43
node_modules/.bin/tsc --checkJs --strict --noEmit --module nodenext --target es2022 peer.mjs
compare node_modules/.bin/sigdiff 'node peer.mjs' node.json

echo "== The action"
action() {
    RUNNER_TEMP=$work GITHUB_ACTION_PATH=$repository GITHUB_OUTPUT=output GITHUB_STEP_SUMMARY=summary.md \
        PEER_CMD='node peer.mjs' BASELINE=$1 ARGS="--cases '300'" "$repository/packaging/action.sh" >/dev/null
}
action node.json
action "" && exit 1
grep '^    1\. NEW ' summary.md
test -s "$(sed -n '$s/^reports=//p' output)/report.html"
