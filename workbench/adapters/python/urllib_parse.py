"""Python's URL splitter."""

from platform import python_version
from urllib.parse import urlsplit

from protocol import Json, building_block


def url(request: Json) -> Json:
    parts = urlsplit(request["url"])
    # urllib has no setter for userinfo; this is where its `hostname` makes the cut.
    parts = parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment="")
    return {"target_uri": parts.geturl(), "authority": parts.netloc}


if __name__ == "__main__":
    building_block("python-urllib", python_version(), {"url": url}, (ValueError,)).serve()
