"""The official AdCP SDK for Python.

Only the signer role: the SDK's verifier makes further checks that these functions lack, and keeps
its signature base to itself.
"""

import re
from importlib.metadata import version

from adcp.signing import (
    SignatureInputLabel,
    build_signature_base,
    canonicalize_authority,
    canonicalize_target_uri,
    extract_signature_bytes,
    parse_signature_input_header,
)
from adcp.signing.canonical import TargetUriMalformedError

from protocol import Json, Peer, Skip, joined, outline

# RFC 9421 defines these, and the SDK says that it does not support them.
UNSUPPORTED_DERIVED = {"@scheme", "@request-target", "@path", "@query", "@query-param"}
PARAM_TYPES = {"created": int, "expires": int, "nonce": str, "alg": str, "keyid": str, "tag": str}
OUTSIDE_ONE_MEMBER = re.compile(r"\A[ \t]|[ \t]\Z|\)[^)]*,")
COMPONENT_PARAMETER = re.compile(r"\([^);]*;[^)]*\)")


def url(request: Json) -> Json:
    return {
        "target_uri": canonicalize_target_uri(request["url"]),
        "authority": canonicalize_authority(request["url"]),
    }


def token(request: Json) -> Json:
    if ":" in request["token"]:
        raise Skip("a colon would end the token early")
    if "," in request["token"]:
        raise Skip("a comma would end the member early")
    decoded = extract_signature_bytes(
        f"sig1=:{request['token']}:", allow_legacy_base64url=request["profile"] == "adcp-3.0"
    )
    return {"hex": decoded.hex()}


def base(request: Json) -> Json:
    message = request["message"]
    if "status" in message:
        raise Skip("no API for responses")
    parsed = parse_params(request["signature_params"])
    headers = covered_headers(message["headers"], parsed)
    if not headers.get("host", "").isascii():
        raise Skip("a Host that is not ASCII is refused by the SDK's verifier")
    return {"base": build_signature_base(message["method"], message["url"], headers, parsed)}


def parse_params(params: str) -> SignatureInputLabel:
    delimiters = outline(params)
    if OUTSIDE_ONE_MEMBER.search(delimiters):
        raise Skip("the parameters cannot be framed as one member of Signature-Input")
    if COMPONENT_PARAMETER.match(delimiters):
        raise Skip("no API for component parameters")
    parsed = parse_signature_input_header(f"sig1={params}").get("sig1")
    if parsed is None:
        # As the SDK's verifier does when its parser reads another label.
        raise ValueError("label 'sig1' not present in Signature-Input")
    if UNSUPPORTED_DERIVED.intersection(parsed.components):
        raise Skip("a derived component that the SDK does not support")
    if len(set(parsed.components)) < len(parsed.components):
        raise Skip("repeated components are checked by the SDK's verifier")
    if any(not isinstance(v, PARAM_TYPES.get(k, object)) for k, v in parsed.params.items()):
        raise Skip("parameter types are checked by the SDK's verifier")
    return parsed


def covered_headers(fields: list[list[str]], parsed: SignatureInputLabel) -> dict[str, str]:
    """One value for each name, joined as httpx joins them for the SDK's signing client."""
    covered = {name.lower() for name in parsed.components}
    return joined((name, value) for name, value in fields if name.lower() in covered)


def error_code(error: Exception) -> str | None:
    return error.code if isinstance(error, TargetUriMalformedError) else None


if __name__ == "__main__":
    Peer(
        name="adcp-py",
        version=version("adcp"),
        ops={"url": url, "token": token, "base": base},
        rejections=(ValueError,),
        profiles=["adcp-3.0", "adcp-3.2"],
        roles=["signer"],
        error_code=error_code,
    ).serve()
