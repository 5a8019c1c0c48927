"""A sigdiff peer for an RFC 9421 library. It runs as it is, on a small signer of its own:

    sigdiff diff --peer-cmd 'python3 sign.py'

Put your library in `sigdiff_sign` and `sigdiff_verify`. Every name here starts with "sigdiff", so
that none clashes with yours. Standard output carries the protocol, so log to sys.stderr.
"""

from typing import Any

SigdiffJson = dict[str, Any]

SIGDIFF_HELLO = {
    "sigdiff": 1,
    "name": "my-library",
    "version": "0.1.0",
    "ops": ["sign", "verify"],
    "profiles": ["rfc9421"],
    # The small signer has HMAC from the standard library, and the others from `cryptography`.
    "algorithms": ["hmac-sha256"],
}


class SigdiffSkip(Exception):
    """For what your library cannot be given. Counted, and never a finding."""


class SigdiffReject(Exception):
    """A refusal by the small signer."""


# ADD WHAT YOUR LIBRARY RAISES ON PURPOSE. Anything else is a crash.
SIGDIFF_REJECTIONS = (SigdiffReject,)


def sigdiff_sign(
    message: SigdiffJson,
    components: list[SigdiffJson],
    params: SigdiffJson,
    key: SigdiffJson,
    label: str | None,
) -> dict[str, str]:
    """Return the fields that signing adds or replaces. All but the message and key are wishes.

    A message has "method", "url", "headers": [[name, value], ...], and perhaps a "body".
    A component has a "name", and perhaps "params". A key has "id", "alg", "jwk" and "pem".
    """
    # CALL YOUR SIGNER HERE, in place of this line.
    return SigdiffSmallSigner(message, key).sign(components, params, label)


def sigdiff_verify(message: SigdiffJson, key: SigdiffJson, label: str | None) -> bool:
    """Return whether the message's signature is good. Keep one store of nonces for all calls."""
    # CALL YOUR VERIFIER HERE, in place of this line.
    return SigdiffSmallSigner(message, key).verify(label)


# The small signer: delete from here to "The protocol" once your library is in. It skips whatever
# is valid but not written in its plainest form.

SIGDIFF_POLICY = r"""{"bytes": "rfc9421", "rules": []}"""
SIGDIFF_SEEN: set[str | bytes] = set()


class SigdiffSmallSigner:
    import base64
    import hashlib
    import hmac
    import json
    import re
    import time

    POLICY: Any = json.loads(SIGDIFF_POLICY)
    IS_ADCP = POLICY["bytes"] != "rfc9421"

    # RFC 8941: first all that a dictionary may be, then the plain forms.
    KEY = r"[a-z*][a-z0-9_.*-]*"
    STRING = r'"(?:[ !#-\[\]-~]|\\["\\])*"'
    TOKEN = r"[A-Za-z*][A-Za-z0-9_!#$%&'*+.^|~:/\x60-]*"
    BARE = rf"(?:-?\d{{1,12}}\.\d{{1,3}}|-?\d{{1,15}}|{STRING}|{TOKEN}|:[\w+/=-]*:|\?[01])"
    PARAMS = rf"(?:; *{KEY}(?:={BARE})?)*"
    MEMBER = rf"({KEY})(?:=({BARE}|\( *(?:{BARE}{PARAMS}(?: +{BARE}{PARAMS})* *)?\)))?({PARAMS})"
    PARAM = rf";({KEY})(?:=(0|-?[1-9]\d{{0,14}}|{STRING}))?"
    COMPONENT = r'"([^" \\]*)"(?:;(key|name)="([\w.*-]+)")?'
    INPUT = rf"\((?P<list>(?:{COMPONENT}(?: {COMPONENT})*)?)\)(?P<params>(?:{PARAM})*)"
    URL = (
        r"(https?)://((?:[a-z0-9]+(?:-[a-z0-9]+)*\.)*[a-z]+(?::([1-9]\d{0,3}))?)"
        r"(/(?:[\w.~!$&'()*+,;=:@/-]|%[0-9A-F]{2})*)(\?[\w.~!$&'()*+,;=:@/?%-]*)?"
    )
    # What AdCP rewrites in a path: a dot segment, and the escape of an unreserved character.
    NOT_CANONICAL = r"/\.\.?(/|$)|%(2[DE]|3\d|[46][1-9A-F]|[57][\dA]|5F|7E)"

    def __init__(self, message: SigdiffJson, key: SigdiffJson) -> None:
        self.message, self.key = message, key
        self.headers = [(name.lower(), value) for name, value in message["headers"]]
        self.body: bytes = message.get("body", "").encode()

    def sign(
        self, wished: list[SigdiffJson], params: SigdiffJson, label: str | None
    ) -> dict[str, str]:
        ids = [f'"{it["name"]}"{self.written(it.get("params", {}))}' for it in wished]
        added, label = {}, label or "sig1"
        if '"content-digest"' in ids and not (self.has("content-digest") and self.digest_is_true()):
            name = next((it["any"][0] for it in self.rules("digests")), "sha-256")
            added["Content-Digest"] = f"{name}={self.token(self.digest(name))}"
            self.headers = [it for it in self.headers if it[0] != "content-digest"]
            self.headers.append(("content-digest", added["Content-Digest"]))
        if self.has("signature-input") and label in self.members("signature-input"):
            raise SigdiffSkip("the label is taken")
        text = f"({' '.join(ids)}){self.written(params)}"
        signature = self.signature_of(self.base(text)[0])
        for name, value in [("Signature-Input", text), ("Signature", self.token(signature))]:
            earlier = self.field(name.lower()) + ", " if self.has(name.lower()) else ""
            added[name] = f"{earlier}{label}={value}"
        return added

    def verify(self, label: str | None) -> bool:
        inputs, signatures = self.members("signature-input"), self.members("signature")
        ours = [it for it in inputs if f';keyid="{self.key["id"]}"' in inputs[it]]
        ours = ours or [it for it in inputs if ";keyid=" not in inputs[it]] or list(inputs)
        label = label or ("sig1" if "sig1" in ours else ours[0])
        is_paired = self.IS_ADCP or inputs.keys() == signatures.keys()
        if not is_paired or label not in inputs or label not in signatures:
            raise SigdiffReject("a label is not in both fields")
        base, ids, params = self.base(inputs[label])
        rules = [rule for rule in self.POLICY["rules"] if self.applies(rule, params)]
        for rule in rules:
            if not self.holds(rule, label, ids, params):
                raise SigdiffReject(f"the profile has the rule {rule}")
        limits = {rule["rule"]: rule.get("limit", 0) for rule in rules}
        if params.get("alg", f'"{self.key["alg"]}"') != f'"{self.key["alg"]}"':
            raise SigdiffReject("alg is not the key's")
        if not self.is_timely(params, limits):
            raise SigdiffReject("a time is out of range")
        if any(it.startswith('"content-digest"') for it in ids) and not self.digest_is_true():
            raise SigdiffReject("the digest is not the body's")
        if not self.is_signature(self.bytes_of(signatures[label]), base):
            return False
        if "no_replay" in limits:
            if params.get("nonce", base) in SIGDIFF_SEEN:
                raise SigdiffReject("it has come before")
            SIGDIFF_SEEN.add(params.get("nonce", base))
        return True

    # The profile's rules. Components and the values of parameters are as a signature writes them.

    def rules(self, kind: str) -> list[SigdiffJson]:
        return [rule for rule in self.POLICY["rules"] if rule["rule"] == kind]

    def applies(self, rule: SigdiffJson, params: dict[str, str]) -> bool:
        match rule.get("if"):
            case ["body"]:
                return bool(self.body)
            case ["query"]:
                return "?" in self.message["url"].partition("#")[0]
            case ["field", name]:
                return self.has(name)
            case ["method", *methods]:
                return self.message["method"] in methods
            case ["tag", tag]:
                return bool(params.get("tag") == tag)
            case ["param", name]:
                return name in params
            case ["no_param", name]:
                return name not in params
            case ["several_signatures"]:
                return len(self.members("signature-input")) > 1
        return True

    def holds(self, rule: SigdiffJson, label: str, ids: list[str], params: dict[str, str]) -> bool:
        name, limit = rule.get("name", ""), rule.get("limit", 0)
        values = [value.replace("{label}", label) for value in rule.get("any", [])]
        # A whole field covers each of its members.
        is_covered = any(it in ids or it.partition(";key=")[0] in ids for it in values)
        match rule["rule"]:
            case "cover":
                return is_covered
            case "never_cover":
                return not is_covered
            case "param":
                return name in params and (not values or params[name] in values)
            case "no_param":
                return name not in params
            case "nonce_bytes" if "nonce" in params:
                return self.match(rf'"[\w-]{{{(limit * 4 + 2) // 3},}}"', params["nonce"]) != []
            case "field":
                return self.has(name)
            case "dictionary" if self.has(name):
                return not self.field(name).startswith('"')
            case "url_member" if self.has(name):
                url = self.field(name)
                url = url if url.startswith('"') else self.members(name).get(values[0], "")
                return url.lower().startswith('"https://')
            case "label":
                return label in values
            case "thumbprint" if "keyid" in params:
                return params["keyid"] == f'"{self.thumbprint()}"'
            case "max_signatures":
                return bool(len(self.members("signature-input")) <= limit)
            case "algorithms":
                return self.key["alg"] in values
            case "digests" if self.has("content-digest"):
                return any(it in values for it in self.members("content-digest"))
        return True

    def is_timely(self, params: dict[str, str], limits: dict[str, int]) -> bool:
        now, skew, never = int(self.time.time()), limits.get("skew", 0), 10**15
        created, expires = int(params.get("created", now)), int(params.get("expires", never))
        # Where nothing else ends a signature, five minutes do.
        oldest = now - skew - limits.get("max_age", 300 if expires == never else never)
        lifetimes = range(limits.get("min_lifetime", 0), limits.get("max_lifetime", never) + 1)
        return (
            max(oldest, 0) <= created <= now + limits.get("skew", 60)
            and expires >= now - skew
            and (not {"created", "expires"} <= params.keys() or expires - created in lifetimes)
        )

    # The signature base: RFC 9421 2.5.

    def base(self, text: str) -> tuple[bytes, list[str], dict[str, str]]:
        """The base for a member of Signature-Input, with its components and parameters."""
        if not text.startswith("(") or self.re.match(r'\(("[^"\\]*" )*[^" )]', text):
            raise SigdiffReject("not a list of strings")
        parts = self.re.fullmatch(self.INPUT, text, self.re.ASCII)
        pairs = self.re.findall(self.PARAM, parts["params"]) if parts else []
        if not parts or len(params := dict(pairs)) < len(pairs):
            raise SigdiffSkip("parameters that are not in their plain form")
        mistyped = r'(created|expires)=(".*)?|(nonce|alg|keyid|tag)=(?!").*'
        if any(self.match(mistyped, f"{name}={value}") for name, value in pairs):
            raise SigdiffReject("a parameter's type is wrong")
        ids = parts["list"].split(" ") if parts["list"] else []
        if len(set(ids)) < len(ids):
            raise SigdiffReject("a component is covered twice")
        lines = [f"{it}: {self.value(*self.match(self.COMPONENT, it)[1:])}\n" for it in ids]
        return f'{"".join(lines)}"@signature-params": {text}'.encode(), ids, params

    def value(self, name: str, param: str, argument: str) -> str:
        if name == "@query-param" and param == "name":
            query = self.derived("@query")[1:]
            if not self.match(r"[\w.*=&-]*", query):
                raise SigdiffSkip("a query to encode again")
            pairs = [pair.partition("=") for pair in query.split("&")]
            values = [value.replace("=", "%3D") for key, _, value in pairs if key == argument]
            if len(values) != 1:
                raise SigdiffReject("not one such query parameter")
            return values[0]
        if param == "name" or (param and name.startswith("@")):
            raise SigdiffReject("a component's parameter does not apply")
        if param == "key":
            member = self.members(name).get(argument)
            if member is None:
                raise SigdiffReject("no such member")
            if not self.match(rf"{self.STRING}(?:{self.PARAM})?", member):
                raise SigdiffSkip("a member that is not a plain string")
            return member
        if self.IS_ADCP and name == "content-type" and "," in self.field(name):
            raise SigdiffSkip("perhaps several types")
        return self.derived(name) if name.startswith("@") else self.field(name)

    def derived(self, name: str) -> str:
        url, method = self.match(self.URL, self.message["url"]), self.message["method"]
        if not url or url[3] == ("443" if url[1] == "https" else "80"):
            raise SigdiffSkip("a URL to normalize")
        if not self.match(r"[\w-]+", method):
            raise SigdiffSkip("an unusual method")
        if self.IS_ADCP:
            hosts = {value for field, value in self.headers if field in ("host", ":authority")}
            if self.re.search(self.NOT_CANONICAL, url[4]) or hosts - {url[2]}:
                raise SigdiffSkip("a URL or Host to canonicalize")
        if name == "@request-target" and method.upper() == "CONNECT":
            raise SigdiffSkip("a target in authority form")
        values: dict[str, str] = {
            "@method": method.upper() if self.IS_ADCP else method,
            "@target-uri": url[0],
            "@scheme": url[1],
            "@authority": url[2],
            "@path": url[4],
            "@query": url[5] or "?",
            "@request-target": url[4] + url[5],
        }
        if name not in values:
            raise SigdiffReject(f"a request has no {name}")
        return values[name]

    # Fields.

    def match(self, pattern: str, text: str) -> list[str]:
        """The whole text and each group, or nothing."""
        found = self.re.fullmatch(pattern, text, self.re.ASCII)
        return [text, *found.groups("")] if found else []

    def has(self, name: str) -> bool:
        return any(field == name for field, _ in self.headers)

    def field(self, name: str) -> str:
        lines = [value for field, value in self.headers if field == name]
        if not lines or not self.match(r"[\w!#$%&'*+.^|~\x60-]+", name):
            raise SigdiffReject(f"no {name} field")
        if not all(self.match(r"[\t -~]*", line) for line in lines):
            raise SigdiffSkip("a value that is not plain ASCII")
        return ", ".join(line.strip() for line in lines)

    def members(self, name: str) -> dict[str, str]:
        """A dictionary field's members, as they are written."""
        value = self.field(name)
        if not self.match(rf"{self.MEMBER}(?:[ \t]*,[ \t]*{self.MEMBER})*", value):
            raise SigdiffReject(f"{name} is empty or malformed")
        found = self.re.findall(self.MEMBER, value)
        members = {key: (item or "?1") + params for key, item, params in found}
        if len(members) < len(found):
            raise SigdiffSkip("a repeated member")
        return members

    def written(self, params: SigdiffJson) -> str:
        pairs = params.items()
        return "".join(f";{k}" if v is True else f";{k}={self.json.dumps(v)}" for k, v in pairs)

    def token(self, data: bytes) -> str:
        if self.POLICY["bytes"] == "adcp-3.0":
            return f":{self.base64.urlsafe_b64encode(data).decode().rstrip('=')}:"
        return f":{self.base64.b64encode(data).decode()}:"

    def bytes_of(self, member: str) -> bytes:
        symbol = "[A-Za-z0-9+/]"
        token = self.match(
            rf":((?:{symbol}{{4}})*(?:{symbol}{{2}}=?=?|{symbol}{{3}}=?)?):(;.*)?", member
        )
        if not token and self.POLICY["bytes"] == "adcp-3.0":
            token = self.match(r":((?:[\w-]{4})*(?:[\w-]{2,3})?):(;.*)?", member)
        if not token:
            raise SigdiffReject("not a byte sequence")
        return self.base64.urlsafe_b64decode(token[1] + "==")

    # Cryptography.

    def digest(self, name: str) -> bytes:
        return self.hashlib.new(name.replace("-", ""), self.body).digest()

    def digest_is_true(self) -> bool:
        members = self.members("content-digest")
        known = [name for name in members if name in ("sha-256", "sha-512")]
        return bool(known) and all(self.bytes_of(members[it]) == self.digest(it) for it in known)

    def thumbprint(self) -> str:
        """RFC 7638."""
        jwk = self.key["jwk"]
        kept = {name: jwk[name] for name in ("crv", "e", "k", "kty", "n", "x", "y") if name in jwk}
        digest = self.hashlib.sha256(self.json.dumps(kept, separators=(",", ":")).encode())
        return self.base64.urlsafe_b64encode(digest.digest()).decode().rstrip("=")

    def signature_of(self, base: bytes) -> bytes:
        if self.key["alg"] == "hmac-sha256":
            secret = self.base64.urlsafe_b64decode(self.key["jwk"]["k"] + "==")
            return self.hmac.digest(secret, base, "sha256")
        from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        pem, (options, size) = self.key["pem"].encode(), self.scheme()
        # Only a test key comes here, and checking an RSA key is slow.
        key: Any = load_pem_private_key(pem, None, unsafe_skip_rsa_key_validation=True)
        signature: bytes = key.sign(base, *options)
        if size:
            return b"".join(it.to_bytes(size, "big") for it in decode_dss_signature(signature))
        return signature

    def is_signature(self, signature: bytes, base: bytes) -> bool:
        if self.key["alg"] == "hmac-sha256":
            return self.hmac.compare_digest(self.signature_of(base), signature)
        from cryptography.exceptions import InvalidSignature
        from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
        from cryptography.hazmat.primitives.serialization import load_pem_public_key

        options, size = self.scheme()
        key: Any = load_pem_public_key(self.key["pem"].encode())
        if size:
            if len(signature) != 2 * size:
                return False
            halves = signature[:size], signature[size:]
            signature = encode_dss_signature(*(int.from_bytes(it, "big") for it in halves))
        try:
            key.verify(signature, base, *options)
        except InvalidSignature:
            return False
        return True

    def scheme(self) -> tuple[list[Any], int]:
        """RFC 9421 3.3: the arguments of `cryptography`, and the size of ECDSA's r and s."""
        from cryptography.hazmat.primitives.asymmetric import ec, padding
        from cryptography.hazmat.primitives.hashes import SHA256, SHA384, SHA512

        schemes: dict[str, tuple[list[Any], int]] = {
            "ed25519": ([], 0),
            "ecdsa-p256-sha256": ([ec.ECDSA(SHA256())], 32),
            "ecdsa-p384-sha384": ([ec.ECDSA(SHA384())], 48),
            "rsa-pss-sha512": ([padding.PSS(padding.MGF1(SHA512()), 64), SHA512()], 0),
            "rsa-v1_5-sha256": ([padding.PKCS1v15(), SHA256()], 0),
        }
        return schemes[self.key["alg"]]


# The protocol.


def sigdiff_answer(request: SigdiffJson) -> SigdiffJson:
    import traceback

    message, key, label = request["message"], request["key"], request.get("label")
    if message.keys() & {"status", "target", "trailers"}:
        return {"skip": "not a plain request"}
    try:
        if request["op"] == "sign":
            wishes = request["components"], request.get("params", {})
            return {"ok": {"headers": list(sigdiff_sign(message, *wishes, key, label).items())}}
        is_good = sigdiff_verify(message, key, label)
        return {"ok": {"verified": True}} if is_good else {"reject": "not verified"}
    except SigdiffSkip as why:
        return {"skip": str(why)}
    except SIGDIFF_REJECTIONS as error:
        return {"reject": str(error)}
    except Exception as error:
        return {"crash": repr(error), "trace": traceback.format_exc()}


def sigdiff_serve() -> None:
    import json
    import sys

    print(json.dumps(SIGDIFF_HELLO), flush=True)
    # Bytes in and ASCII out, so the locale plays no part.
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **sigdiff_answer(request)}), flush=True)


if __name__ == "__main__":
    sigdiff_serve()
