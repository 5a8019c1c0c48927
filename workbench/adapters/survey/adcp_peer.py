"""The official AdCP SDK for Python."""

import time

from adcp import signing

from protocol import Case, Fields, Json, serve

SEEN = signing.InMemoryReplayStore()


def sign(case: Case) -> Fields:
    digest = case.profile == "adcp-3.2" or case.covers("content-digest")
    key = signing.load_private_key_pem(case.key.material)
    options = case.message.keywords(without=["content-digest"] if digest else [])
    options |= {"key_id": case.key.id, "alg": case.key.alg, "cover_content_digest": digest}
    options |= {"signing_profile_version": case.profile.removeprefix("adcp-")}
    return signing.sign_request(private_key=key, **options).as_dict()


def verify(case: Case) -> bool:
    m, is_32, label = case.message, case.profile == "adcp-3.2", case.label or "sig1"
    offer = signing.VerifierCapability(covers_content_digest="required" if is_32 else "either")
    given: Json = {"jwks_resolver": lambda kid: case.key.jose() | {"kid": kid}, "operation": ""}
    given |= {"signing_profile_version": case.profile.removeprefix("adcp-"), "now": time.time()}
    options = signing.VerifyOptions(capability=offer, replay_store=SEEN, label=label, **given)
    raw = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in m.headers]
    return bool(signing.verify_request_signature(**m.keywords(), options=options, raw_headers=raw))


serve(
    name="adcp-pypi",
    package="adcp",
    sign=sign,
    verify=verify,
    profiles=["adcp-3.0", "adcp-3.2"],
    algorithms=["ed25519", "ecdsa-p256-sha256"],
    rejections=(signing.SignatureVerificationError, ValueError),
    error_code=lambda error: getattr(error, "code", None),
)
