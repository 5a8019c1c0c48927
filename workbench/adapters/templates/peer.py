"""A sigdiff peer. Edit `sigdiff_compute`, then run:

    sigdiff diff --peer-cmd 'python3 peer.py'

Every name here starts with "sigdiff", so that none clashes with yours. Standard output carries the
protocol, so log to sys.stderr.
"""

from typing import Any

SIGDIFF_HELLO = {
    "sigdiff": 1,
    "name": "my-sdk",
    "version": "0.1.0",
    "ops": ["url"],
    "profiles": ["adcp-3.0"],
    "roles": ["signer"],
}

# What your code raises on purpose, to refuse an input. Anything else is a crash.
SIGDIFF_REJECTIONS = (ValueError,)


def sigdiff_compute(request: dict[str, Any]) -> dict[str, Any]:
    if request["op"] == "url":
        # CALL YOUR CODE HERE, in place of Python's URL parser.
        from urllib.parse import urlsplit

        url = urlsplit(request["url"])
        url = url._replace(netloc=url.netloc.rpartition("@")[2], fragment="")
        return {"ok": {"target_uri": url.geturl(), "authority": url.netloc}}
    # To test more, add the operation to SIGDIFF_HELLO["ops"] and answer it:
    #   "token": {"ok": {"hex": decode(request["token"]).hex()}}
    #   "base":  {"ok": {"base": signature_base(request["message"], request["signature_params"])}}
    # A message has "method", "url" and "headers": [[name, value], ...], or a "status" instead.
    return {"skip": "not implemented"}


def sigdiff_answer(request: dict[str, Any]) -> dict[str, Any]:
    import traceback

    try:
        return sigdiff_compute(request)
    except SIGDIFF_REJECTIONS as error:
        return {"reject": str(error)}
    except Exception as error:
        return {"crash": repr(error), "trace": traceback.format_exc()}


def sigdiff_serve() -> None:
    import json
    import sys

    print(json.dumps(SIGDIFF_HELLO), flush=True)
    # Bytes in and ASCII out, so the locale plays no part.
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **sigdiff_answer(request)}), flush=True)


if __name__ == "__main__":
    sigdiff_serve()
