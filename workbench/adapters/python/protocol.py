"""The peer's side of the sigdiff protocol. It needs nothing but the standard library."""

import base64
import importlib.metadata
import json
import re
import sys
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]
Fields = Mapping[str, str] | Iterable[tuple[str, str]]
Part = Literal["responses", "trailers", "targets", "labels"]

JOSE_NAMES = {
    "ed25519": "EdDSA",
    "ecdsa-p256-sha256": "ES256",
    "ecdsa-p384-sha384": "ES384",
    "rsa-pss-sha512": "PS512",
    "rsa-v1_5-sha256": "RS256",
    "hmac-sha256": "HS256",
}
ALGORITHMS = tuple(JOSE_NAMES)

# Errors may quote the whole input.
MAX_REASON_LENGTH = 300
QUOTED_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
HTTP_URL = re.compile(
    r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(:[1-9][0-9]*)?(/[^?#]*)?([?#].*)?"
)


class Skip(Exception):
    """The library cannot be asked this, or does not claim to do it."""


@dataclass(frozen=True, kw_only=True)
class Key:
    """Private for `sign`, public for `verify`."""

    id: str
    alg: str
    jwk: Json
    material: bytes
    """The PEM text, or an HMAC secret."""

    def jose(self) -> Json:
        """The JWK, with its `alg`."""
        return {**self.jwk, "alg": JOSE_NAMES[self.alg]}

    def raw(self, member: str) -> bytes:
        """A member of the JWK, such as `x`, decoded."""
        return _from_base64url(self.jwk[member])


@dataclass(frozen=True, kw_only=True)
class Message:
    """A request, or a response, which has a `status` and an empty method and URL."""

    method: str
    url: str
    status: int | None
    target: str | None
    headers: list[tuple[str, str]]
    trailers: list[tuple[str, str]]
    body: bytes

    def joined_headers(self, without: Collection[str] = ()) -> dict[str, str]:
        """One value for each lowercase name, less the fields that the library makes itself."""
        return joined(line for line in self.headers if line[0].lower() not in without)

    def keywords(self, *, without: Collection[str] = (), authority: str | None = None) -> Json:
        """`method`, `url`, `headers` and `body`, to pass as keywords.

        An API that has no `url` gets `path`, and the authority under the name `authority`.
        """
        parts = {"method": self.method, "headers": self.joined_headers(without), "body": self.body}
        if authority is None:
            return parts | {"url": self.url}
        _, host, path = self.url_parts()
        return parts | {authority: host, "path": path}

    def url_parts(self) -> tuple[str, str, str]:
        """Scheme, authority and path, for an API that leaves it to its caller to normalize them."""
        match = HTTP_URL.fullmatch(self.url)
        if not match or (match[1], match[3]) in {("http", ":80"), ("https", ":443")}:
            raise Skip("the API takes the parts of a URL in their normal form")
        return match[1], match[2] + (match[3] or ""), match[4] or "/"

    def signature_input(self) -> str:
        return ", ".join(_lines(self.headers).get("signature-input", []))


@dataclass(frozen=True, kw_only=True)
class Case:
    """A request to sign or to verify. `components` and `params` are wishes, for `sign` alone."""

    profile: str
    message: Message
    key: Key
    components: list[Json]
    params: Json
    label: str | None
    request: Message | None
    """What a response answers."""
    field_types: dict[str, str]

    @property
    def keyid(self) -> str:
        return str(self.params.get("keyid", self.key.id))

    def covers(self, name: str) -> bool:
        """Whether a header of the message itself is wished for or signed, and not as bare bytes."""
        ids = " ".join(["", *self.component_ids(), self.message.signature_input()])
        return bool(re.search(rf'[( ]"{re.escape(name)}"(?![^ )]*;(req|tr|bs)\b)', ids))

    def component_names(self) -> list[str]:
        """For an API that takes no component parameters."""
        if any(component.get("params") for component in self.components):
            raise Skip("no API for component parameters")
        return [component["name"] for component in self.components]

    def component_ids(self) -> list[str]:
        """As `Signature-Input` writes them: `"@query-param";name="a"`."""
        return [
            json.dumps(component["name"])
            + "".join(
                f";{name}" if value is True else f";{name}={json.dumps(value)}"
                for name, value in component.get("params", {}).items()
            )
            for component in self.components
        ]

    def uses_flag(self, flag: str) -> bool:
        """Whether a component, wished for or signed, has a flag such as `sf`."""
        signed = re.search(rf"; *{flag}\b[^(]*\)", outline(self.message.signature_input()))
        return bool(signed) or any(flag in c.get("params", {}) for c in self.components)

    def wished(self, *names: str) -> Json:
        """Those of these parameters that are wished for, to pass as keywords."""
        return {name: self.params[name] for name in names if name in self.params}


def serve(
    *,
    name: str,
    package: str | None = None,
    version: str = "unknown",
    sign: Callable[[Case], Fields] | None = None,
    verify: Callable[[Case], bool] | None = None,
    rejections: tuple[type[Exception], ...] = (),
    error_code: Callable[[Exception], str | None] = lambda _: None,
    profiles: Sequence[str] = ("rfc9421",),
    algorithms: Sequence[str] = ("ed25519",),
    requires: Json | None = None,
    takes: Collection[Part] = (),
    chooses_components: bool = False,
) -> None:
    """Answer requests to sign and to verify until standard input ends.

    Give the installed `package` under test, or its `version`. `sign` returns the signed message's
    fields, or only the new ones. `rejections` are what the library raises on purpose; anything else
    is a crash. In `requires`, a parameter given as True may have any value. `takes` is what the
    library can be given, beyond a request with one signature. With `chooses_components` it cannot
    be told what to cover, so under `rfc9421` a wish that it does not meet is skipped.
    """

    def answer_sign(request: Json) -> Json:
        assert sign
        case = _case(request, algorithms, takes)
        before = _lines(case.message.headers)
        after = _lines(sign(case))
        covered = "".join(after.get("signature-input", []))
        is_met = all(wish in covered for wish in case.component_ids())
        # Any other profile says what must be covered, and the signer is judged by that.
        if chooses_components and case.profile == "rfc9421" and not is_met:
            raise Skip("the library chooses what to cover")
        new = [n for n in after if n not in before or ", ".join(after[n]) != ", ".join(before[n])]
        return {"headers": [[field, line] for field in new for line in after[field]]}

    def answer_verify(request: Json) -> Json:
        assert verify
        case = _case(request, algorithms, takes)
        # AdCP says which of several signatures counts. RFC 9421 leaves that to the caller.
        must_choose = case.label or case.profile == "rfc9421"
        if must_choose and "," in outline(case.message.signature_input()) and "labels" not in takes:
            raise Skip("no API to choose among signatures")
        verified = verify(case)
        if not isinstance(verified, bool):
            raise TypeError("verify must return True or False")
        if not verified:
            raise _NotVerified("not verified")
        return {"verified": True}

    ops = {"sign": sign and answer_sign, "verify": verify and answer_verify}
    Peer(
        name=name,
        version=importlib.metadata.version(package) if package else version,
        ops={op: answer for op, answer in ops.items() if answer},
        rejections=(_NotVerified, *rejections),
        error_code=error_code,
        profiles=profiles,
        roles=["signer", "verifier"],
        algorithms=algorithms,
        requires=requires,
    ).serve()


@dataclass(frozen=True, kw_only=True)
class Peer:
    """The protocol's loop, for any operations."""

    name: str
    version: str
    ops: Mapping[str, Callable[[Json], Json]]
    """Each operation returns the value of `ok`, or raises."""
    rejections: tuple[type[Exception], ...]
    """What the library raises on purpose. Anything else is a crash."""
    profiles: Sequence[str]
    roles: Sequence[str]
    kind: str | None = None
    algorithms: Sequence[str] | None = None
    requires: Json | None = None
    error_code: Callable[[Exception], str | None] = lambda _: None

    def serve(self) -> None:
        """Answer requests until standard input ends."""
        hello = {
            "sigdiff": 1,
            "name": self.name,
            "version": self.version,
            "ops": list(self.ops),
            "profiles": self.profiles,
            "roles": self.roles,
            "kind": self.kind,
            "algorithms": self.algorithms,
            "requires": self.requires,
        }
        _send({key: value for key, value in hello.items() if value is not None})
        for line in sys.stdin.buffer:
            request = json.loads(line)
            answer = self._covered_answer if request.get("cover") else self._answer
            _send({"id": request["id"], **answer(request)})

    def _covered_answer(self, request: Json) -> Json:
        # This file is a package's `__init__.py` in the wheel, and a module of its own elsewhere.
        places = importlib.import_module(f"{__package__}.places" if __package__ else "places")
        with places.reached(tuple(request["cover"])) as reached:
            answer = self._answer(request)
        return {**answer, "coverage": list(reached)}

    def _answer(self, request: Json) -> Json:
        if request["op"] not in self.ops:
            return {"skip": "operation not offered"}
        if request["profile"] not in self.profiles:
            return {"skip": "profile not offered"}
        if "role" in request and request["role"] not in self.roles:
            return {"skip": "role not offered"}
        try:
            return {"ok": self.ops[request["op"]](request)}
        except Skip as why:
            return {"skip": str(why)}
        except self.rejections as error:
            answer = {"reject": str(error)[:MAX_REASON_LENGTH]}
            code = self.error_code(error)
            return {**answer, "code": code} if code else answer
        except Exception as error:
            return {"crash": repr(error)[:MAX_REASON_LENGTH], "trace": traceback.format_exc()}


def building_block(
    name: str,
    version: str,
    ops: Mapping[str, Callable[[Json], Json]],
    rejections: tuple[type[Exception], ...],
) -> Peer:
    """A general parser or decoder, which claims no profile and so is compared under all."""
    return Peer(
        name=name,
        version=version,
        ops=ops,
        rejections=rejections,
        profiles=["adcp-3.0", "adcp-3.2", "rfc9421"],
        roles=["signer"],
        kind="building-block",
    )


def joined(fields: Fields) -> dict[str, str]:
    """One value for each lowercase name."""
    by_name = _lines(fields)
    for lines in by_name.values():
        # After a blank last line the library trims the space that we put before it.
        ends_blank = not lines[-1].strip()
        if len(lines) > 1 and (ends_blank or any(it != it.strip(" \t") for it in lines)):
            raise Skip("one value cannot hold repeated lines that need trimming")
    return {name: ", ".join(lines) for name, lines in by_name.items()}


def outline(structured_field: str) -> str:
    """Empty the quoted strings, so that any delimiter left is a real one."""
    return QUOTED_STRING.sub('""', structured_field)


class _NotVerified(Exception):
    pass


def _case(request: Json, algorithms: Sequence[str], takes: Collection[Part]) -> Case:
    key, message = request["key"], _message(request["message"])
    if key["alg"] not in algorithms:
        raise Skip("algorithm not offered")
    related = _message(request["request"]) if "request" in request else None
    for one in filter(None, [message, related]):
        has = {"responses": one.status, "trailers": one.trailers, "targets": one.target}
        for part, value in has.items():
            if value not in (None, []) and part not in takes:
                raise Skip(f"no API for {part}")
    material = key["pem"].encode() if "pem" in key else _from_base64url(key["jwk"]["k"])
    return Case(
        profile=request["profile"],
        message=message,
        key=Key(id=key["id"], alg=key["alg"], jwk=key["jwk"], material=material),
        components=request.get("components", []),
        params=request.get("params", {}),
        label=request.get("label"),
        request=related,
        field_types=request.get("field_types", {}),
    )


def _message(message: Json) -> Message:
    return Message(
        method=message.get("method", ""),
        url=message.get("url", ""),
        status=message.get("status"),
        target=message.get("target"),
        headers=[(name, value) for name, value in message["headers"]],
        trailers=[(name, value) for name, value in message.get("trailers", [])],
        body=message.get("body", "").encode(),
    )


def _lines(fields: Fields) -> dict[str, list[str]]:
    lines: dict[str, list[str]] = {}
    for name, value in fields.items() if isinstance(fields, Mapping) else fields:
        lines.setdefault(name.lower(), []).append(value)
    return lines


def _from_base64url(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def _send(line: Json) -> None:
    # One write for each answer: if the next input hangs, it is the first one unanswered.
    sys.stdout.buffer.write(json.dumps(line).encode() + b"\n")
    sys.stdout.buffer.flush()
