#!/usr/bin/env bash
# The step of action.yml. It uses an installed sigdiff, and builds one only where there is none.
set -euo pipefail

# Adds the words of a text to `flags`, with quotes and backslashes read as in sh. It expands
# nothing, which rules out `eval`; xargs has other rules for a backslash.
add_words() {
    local text=$1 word='' started='' quote='' char next at
    for ((at = 0; at < ${#text}; at++)); do
        char=${text:at:1} next=${text:at+1:1}
        if [[ $char == "$quote" ]]; then
            quote=''
        elif [[ $char == \\ && $quote != \' && $next == $'\n' ]]; then
            at=$((at + 1))
        elif [[ $char == \\ && (-z $quote && -n $next || $quote == \" && $next == [\"\\\$\`]) ]]; then
            word+=$next started=yes at=$((at + 1))
        elif [[ -z $quote && $char == [\"\'] ]]; then
            quote=$char started=yes
        elif [[ -z $quote && $char == [[:space:]] ]]; then
            [ -z "$started" ] || flags+=("$word")
            word='' started=''
        else
            word+=$char started=yes
        fi
    done
    if [ -n "$quote" ]; then
        echo "error: the input \`args\` opens a $quote and does not close it" >&2
        exit 2
    fi
    [ -z "$started" ] || flags+=("$word")
}

# The npm package's launcher may be there without this platform's program.
export PATH=$RUNNER_TEMP/sigdiff/bin:$PATH:$PWD/node_modules/.bin
if ! sigdiff --version >/dev/null 2>&1; then
    cargo install --locked --path "$GITHUB_ACTION_PATH/workbench" --root "$RUNNER_TEMP/sigdiff"
    hash -r
fi

reports=$(mktemp -d "$RUNNER_TEMP/sigdiff-XXXXXX")
echo "reports=$reports" >>"$GITHUB_OUTPUT"
flags=(diff)
[ -z "${FUZZ-}" ] || flags=(fuzz --time "$FUZZ" --corpus "$CORPUS")
flags+=(--html "$reports/report.html" --junit "$reports/junit.xml" --json "$reports/results.json")
[ -z "$PEER_CMD" ] || flags+=(--peer-cmd "$PEER_CMD")
[ -z "$BASELINE" ] || flags+=(--baseline "$BASELINE")
add_words "${ARGS//$'\r\n'/$'\n'}"

# The report quotes the peer, so the runner must take no command from it.
resume=$(basename "$reports")-$RANDOM$RANDOM
echo "::stop-commands::$resume"
status=0
NO_COLOR=1 sigdiff "${flags[@]}" >"$reports/report.txt" 2>"$reports/errors.txt" || status=$?
cat "$reports/report.txt" "$reports/errors.txt"
echo "::$resume::"

# Indented, it stays one block of code whatever it holds.
{
    printf '### sigdiff\n\n'
    head -n 200 "$reports/report.txt"
    [ "$status" -le 1 ] || tail -n 20 "$reports/errors.txt"
} | tr -d '\r' | sed '3,$s/^/    /' >>"$GITHUB_STEP_SUMMARY"
exit "$status"
