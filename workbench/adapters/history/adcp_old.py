"""The official AdCP SDK for Python, from before it knew a second profile."""

import time

from adcp import signing

from protocol import Case, Fields, Json, serve

SEEN = signing.InMemoryReplayStore()


def sign(case: Case) -> Fields:
    digest = case.covers("content-digest")
    key = signing.load_private_key_pem(case.key.material)
    options = case.message.keywords(without=["content-digest"] if digest else [])
    options |= {"key_id": case.key.id, "alg": case.key.alg, "cover_content_digest": digest}
    return signing.sign_request(private_key=key, **options).as_dict()


def verify(case: Case) -> bool:
    offer = signing.VerifierCapability(covers_content_digest="either")
    given: Json = {"jwks_resolver": lambda kid: case.key.jose() | {"kid": kid}, "operation": ""}
    options = signing.VerifyOptions(now=time.time(), capability=offer, replay_store=SEEN, **given)
    return bool(signing.verify_request_signature(**case.message.keywords(), options=options))


serve(
    name="adcp-pypi",
    package="adcp",
    sign=sign,
    verify=verify,
    profiles=["adcp-3.0"],
    algorithms=["ed25519", "ecdsa-p256-sha256"],
    rejections=(signing.SignatureVerificationError, ValueError),
    error_code=lambda error: getattr(error, "code", None),
)
