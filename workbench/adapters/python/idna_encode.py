"""PyPI's idna, which sees only a host name."""

import re
from importlib.metadata import version

import idna

from protocol import Json, Skip, building_block

# The authority is a name alone, and nothing else in the URL can get it rejected.
NAME_IN_PLAIN_URL = re.compile(r"https?://([^/?#@:\[\]\\]+)(?:[/?][\w/?=&.~-]*)?", re.ASCII)


def url(request: Json) -> Json:
    match = NAME_IN_PLAIN_URL.fullmatch(request["url"])
    if not match:
        raise Skip("not a host name alone in a plain URL")
    return {"authority": idna.encode(match[1], uts46=True).decode()}


if __name__ == "__main__":
    building_block("python-idna", version("idna"), {"url": url}, (idna.IDNAError,)).serve()
