"""A published verifier behind three bugs that real ones have had, for `cargo xtask explore`."""

import base64
import re
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import http_message_signatures as library

from for_requests import prepared
from protocol import Case, serve

# A run of semicolons can be divided among the groups in exponentially many ways.
PARAMETERS = re.compile(r'(;+[a-z]*(=("[^"]*"|[^;,"]*))?)*(,|$)')


def verify(case: Case) -> bool:
    request = prepared(case)
    parameters = request.headers.get("signature-input", "").partition(")")[2]
    if not PARAMETERS.match(parameters):
        return False
    if created := re.search(r";created=(-?\d{1,9})(;|$)", parameters):
        # As a conversion to an unsigned integer does.
        datetime.fromtimestamp(0, UTC) + timedelta(seconds=int(created[1]) % 2**64)
    if token := re.fullmatch(r"\w+=:([A-Za-z0-9+/]*):", request.headers.get("signature", "")):
        base64.b64decode(token[1] + "==")  # It raises for one symbol beyond a multiple of four.

    resolver = SimpleNamespace(resolve_public_key=lambda _: case.key.material)
    keys = {"signature_algorithm": library.algorithms.ED25519, "key_resolver": resolver}
    try:
        return bool(library.HTTPMessageVerifier(**keys).verify(request))  # type: ignore[arg-type]
    except Exception:  # The library's own crashes are not the planted ones.
        return False


serve(
    name="three-bugs",
    package="http-message-signatures",
    verify=verify,
    requires={"params": {"created": True, "keyid": True}},
)
