"""AlgoVoi's signer and verifier. They take an authority and a path, and no query."""

from importlib.metadata import version

from algovoi_rfc9421_signer import SignError, sign_request
from algovoi_rfc9421_verifier import verify_request

from protocol import Case, Fields, Json, Skip, serve


def sign(case: Case) -> Fields:
    names, parts = case.component_names(), case.message.keywords(authority="authority")
    if "@scheme" in names and case.message.url_parts()[0] != "https":
        raise Skip("the signer cannot be told the scheme")
    wishes: Json = {"keyid": case.keyid} | case.wished("created", "expires", "nonce", "tag")
    key = case.key.raw("d")
    signed = sign_request(**parts, **wishes, private_key=key, covered_components=names)
    fields = {"Signature-Input": signed.signature_input, "Signature": signed.signature}
    return fields | {"Content-Digest": signed.content_digest}


def verify(case: Case) -> bool:
    scheme, parts = case.message.url_parts()[0], case.message.keywords(authority="authority")
    key = case.key.raw("x")
    return bool(verify_request(**parts, scheme=scheme, public_key=key, max_age_seconds=300).valid)


serve(
    name="algovoi",
    version=f"{version('algovoi-rfc9421-signer')}, verifier {version('algovoi-rfc9421-verifier')}",
    sign=sign,
    verify=verify,
    rejections=(SignError,),
    requires={"components": ["content-digest"], "params": {"alg": True, "created": True}},
)
