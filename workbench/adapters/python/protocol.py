"""The peer's side of the sigdiff protocol."""

import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

# Errors may quote the whole input.
MAX_REASON_LENGTH = 300
QUOTED_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')


class Skip(Exception):
    """The library cannot be asked this, or does not claim to do it."""


@dataclass(frozen=True, kw_only=True)
class Peer:
    name: str
    version: str
    ops: Mapping[str, Callable[[Json], Json]]
    """Each operation returns the value of `ok`, or raises."""
    rejections: tuple[type[Exception], ...]
    """What the library raises on purpose. Anything else is a crash."""
    profiles: Sequence[str]
    roles: Sequence[str]
    kind: str | None = None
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
        }
        _send({**hello, "kind": self.kind} if self.kind else hello)
        for line in sys.stdin.buffer:
            request = json.loads(line)
            _send({"id": request["id"], **self._answer(request)})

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
            return {"crash": repr(error)[:MAX_REASON_LENGTH]}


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


def outline(structured_field: str) -> str:
    """Empty the quoted strings, so that any delimiter left is a real one."""
    return QUOTED_STRING.sub('""', structured_field)


def _send(line: Json) -> None:
    # One write for each answer: if the next input hangs, it is the first one unanswered.
    sys.stdout.buffer.write(json.dumps(line).encode() + b"\n")
    sys.stdout.buffer.flush()
