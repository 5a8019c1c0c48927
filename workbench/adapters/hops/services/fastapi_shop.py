"""A small shop on FastAPI, behind PyPI's http-message-signatures.

Usage: fastapi_shop.py PORT PUBLIC_KEY_PEM. The variable FAULT plants one mistake.
"""

import os
import sys
import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated

import http_message_signatures as library
import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException, Request
from pydantic import BaseModel

FAULT = os.environ.get("FAULT")
KEY_ID, TAG = "https://partner.example/keys/2", "orders-2026"
MOST_A_SECOND = 150
KEYS = library.MappingKeyResolver(
    public_keys={KEY_ID: Path(sys.argv[2]).read_bytes()}, private_keys={}
)

app = FastAPI()
nonces: set[str | None] = set()
requests_by_second: dict[int, int] = {}


class Order(BaseModel):
    sku: str
    quantity: int


def demanded_components(request: Request) -> list[str]:
    if FAULT == "nothing-covered":
        return []
    if FAULT == "only-method-covered":
        return ["@method"]
    return ["@method", "@target-uri", *(["idempotency-key"] if request.method == "POST" else [])]


def message_of(request: Request) -> SimpleNamespace:
    path = request.scope["raw_path"].decode("latin-1")
    if FAULT == "decoded-path":
        path = request.scope["path"]
    query = request.scope["query_string"].decode("latin-1")
    origin = f"{request.scope['scheme']}://{request.headers['host']}"
    url = origin + path + (f"?{query}" if query else "")
    return SimpleNamespace(method=request.method, url=url, headers=request.headers)


def verify(message: SimpleNamespace, body: bytes, demanded: list[str]) -> library.VerifyResult:
    """The first of the partner's signatures, if all are valid."""
    inputs = message.headers.get("signature-input", "")
    is_confused = FAULT == "algorithm-confusion" and 'alg="hmac-sha256"' in inputs
    algorithms = library.algorithms
    verifier = library.HTTPMessageVerifier(
        signature_algorithm=algorithms.HMAC_SHA256 if is_confused else algorithms.ECDSA_P256_SHA256,
        key_resolver=KEYS,
    )
    if FAULT == "any-signature" and len(members := inputs.split(", ")) > 1:
        for label in (member.split("=")[0] for member in members):
            try:
                return verifier.verify(message, expect_tag=TAG, expect_label=label)[0]
            except library.HTTPMessageSignaturesException:
                continue
    # Given the body, the library also demands that its digest is covered.
    is_lax = not demanded[1:] and "content-digest" not in inputs
    if FAULT == "digest-unchecked" and body:
        demanded = [*demanded, "content-digest"]
    return verifier.verify(
        message,
        max_age=None if FAULT == "age-unchecked" else timedelta(minutes=5),
        expect_tag=TAG,
        require_components=demanded,
        body=None if FAULT == "digest-unchecked" or is_lax else body,
    )[0]


async def authenticate(request: Request) -> None:
    """It refuses with 403, and counts only the partner's requests against the rate limit."""
    if FAULT == "unsigned-accepted" and "signature" not in request.headers:
        return
    try:
        result = verify(message_of(request), await request.body(), demanded_components(request))
    except library.HTTPMessageSignaturesException as error:
        raise HTTPException(403, str(error)) from error
    if result.nonce is None or (result.nonce in nonces and FAULT != "replay-accepted"):
        raise HTTPException(403, "the nonce is missing, or was used")
    nonces.add(result.nonce)
    second = int(time.monotonic())
    requests_by_second[second] = requests_by_second.get(second, 0) + 1
    if requests_by_second[second] > MOST_A_SECOND:
        raise HTTPException(429, headers={"Retry-After": "1"})


@app.post("/v2/orders", status_code=201, dependencies=[Depends(authenticate)])
async def create_order(order: Order, idempotency_key: Annotated[str, Header()]) -> dict[str, str]:
    return {"order": idempotency_key, "sku": order.sku}


@app.get("/v2/users/{name}", dependencies=[Depends(authenticate)])
async def read_user(name: str, limit: int = 10) -> dict[str, str | int]:
    if name not in ("ann", "ann@example.com"):
        raise HTTPException(404)
    return {"name": name, "limit": limit}


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), lifespan="off", log_level="critical")
