"""A sigdiff peer. Edit `compute`, then run:  sigdiff diff --peer-cmd 'python3 peer.py'

Standard output carries the protocol, so log to sys.stderr.
"""

import json
import sys
from typing import Any
from urllib.parse import urlsplit

HELLO = {
    "sigdiff": 1,
    "name": "my-sdk",
    "version": "0.1.0",
    "ops": ["url"],
    "profiles": ["adcp-3.0"],
    "roles": ["signer"],
}

# What your code raises on purpose, to refuse an input. Anything else is a crash.
REJECTIONS = (ValueError,)


def compute(request: dict[str, Any]) -> dict[str, Any]:
    if request["op"] == "url":
        # CALL YOUR CODE HERE, in place of Python's URL parser.
        url = urlsplit(request["url"])
        url = url._replace(netloc=url.netloc.rpartition("@")[2], fragment="")
        return {"ok": {"target_uri": url.geturl(), "authority": url.netloc}}
    # To test more, add the operation to HELLO["ops"] and answer it:
    #   "token": {"ok": {"hex": decode(request["token"]).hex()}}
    #   "base":  {"ok": {"base": signature_base(request["message"], request["signature_params"])}}
    # A message has "method", "url" and "headers": [[name, value], ...], or a "status" instead.
    return {"skip": "not implemented"}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        return compute(request)
    except REJECTIONS as error:
        return {"reject": str(error)}
    except Exception as error:
        return {"crash": repr(error)}


if __name__ == "__main__":
    print(json.dumps(HELLO), flush=True)
    # Bytes in and ASCII out, so the locale plays no part.
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
