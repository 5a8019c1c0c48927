"""Python's base64 decoders, with their default settings."""

from base64 import b64decode, urlsafe_b64decode
from platform import python_version

from protocol import Json, building_block


def token(request: Json) -> Json:
    text = request["token"]
    if request["profile"] == "adcp-3.0":
        # There is no decoder for the unpadded form, so its users add the padding.
        return {"hex": urlsafe_b64decode(text + "=" * (-len(text) % 4)).hex()}
    return {"hex": b64decode(text).hex()}


if __name__ == "__main__":
    building_block("python-base64", python_version(), {"token": token}, (ValueError,)).serve()
