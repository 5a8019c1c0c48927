#!/bin/sh
# A peer whose name, version, results and messages are all markup and control characters.
evil=']]><img src=x onerror=\"document.title=1\"></pre></script><script>document.title=1</script>\u001b[2J\u202e\u0000'
printf '{"sigdiff":1,"name":"%s","version":"%s","ops":["url"],"profiles":["adcp-3.0"]}\n' "$evil" "$evil"
while IFS= read -r request; do
    case $request in
    *'"https://a.example/"'*) answer='"ok":{"authority":"a.example"}' ;;
    *'/?"'*) answer="\"crash\":\"$evil\"" ;;
    *':443/"'*) answer="\"ok\":{\"target_uri\":\"$evil\"}" ;;
    *':80/"'*) answer="\"reject\":\"$evil\",\"code\":\"$evil\"" ;;
    *) answer='"skip":""' ;;
    esac
    printf '%s,%s}\n' "${request%%,*}" "$answer"
done
