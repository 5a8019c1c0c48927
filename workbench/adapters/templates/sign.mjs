// A sigdiff peer for an RFC 9421 library. It runs as it is, on a small signer of its own:
//   sigdiff diff --peer-cmd 'node sign.mjs'
// Put your library in `sign` and `verify`. Standard output carries the protocol, so log with
// console.error.

import * as crypto from "node:crypto";

const hello = {
  sigdiff: 1,
  name: "my-library",
  version: "0.1.0",
  ops: ["sign", "verify"],
  profiles: ["rfc9421"],
  algorithms: ["ed25519"],
};

/**
 * @typedef {[name: string, value: string][]} Fields
 * @typedef {{method: string, url: string, headers: Fields, body?: string}} Message
 * @typedef {Record<string, string | number | true>} Params
 * @typedef {{id: string, alg: string, pem: string, jwk: Record<string, string>}} Key
 * @typedef {{name: string, params?: Params}} Component
 */

/** For what your library cannot be given. Counted, and never a finding. */
class Skip extends Error {}
/** For what your library refuses on purpose. Any other error is a crash. */
class Reject extends Error {}

/**
 * Returns the fields that signing adds or replaces. All but the message and key are wishes.
 * @param {{message: Message, components: Component[], params: Params, key: Key, label?: string}} request
 * @returns {Promise<Fields>}
 */
async function sign({ message, components, params, key, label }) {
  // CALL YOUR SIGNER HERE, in place of this line.
  return new SmallSigner(message, key).sign(components, params, label);
}

/**
 * Returns whether the message's signature is good. Keep one store of nonces for all calls.
 * @param {{message: Message, key: Key, label?: string}} request
 * @returns {Promise<boolean>}
 */
async function verify({ message, key, label }) {
  // CALL YOUR VERIFIER HERE, in place of this line.
  return new SmallSigner(message, key).verify(label);
}

// The small signer: delete from here to "The protocol" once your library is in. It skips whatever
// is valid but not written in its plainest form.

/**
 * @typedef {{rule: string, name?: string, any?: string[], limit?: number, if?: string[]}} Rule
 * @typedef {{label: string, ids: string[], params: Map<string, string>}} Signature
 *   Components and the values of parameters are as they are written, in rules too.
 */

/** @type {{bytes: string, rules: Rule[]}} */
const POLICY = {"bytes": "rfc9421", "rules": []};
const IS_ADCP = POLICY.bytes !== "rfc9421";

// RFC 8941: first all that a dictionary may be, then the plain forms.
const KEY = "[a-z*][a-z0-9_.*-]*";
const STRING = String.raw`"(?:[ !#-\[\]-~]|\\["\\])*"`;
const TOKEN = String.raw`[A-Za-z*][\w!#$%&'*+.^|~:/\x60-]*`;
const BARE = String.raw`(?:-?\d{1,12}\.\d{1,3}|-?\d{1,15}|${STRING}|${TOKEN}|:[\w+/=-]*:|\?[01])`;
const PARAMS = `(?:; *${KEY}(?:=${BARE})?)*`;
const LIST = String.raw`\( *(?:${BARE}${PARAMS}(?: +${BARE}${PARAMS})* *)?\)`;
const MEMBER = `(${KEY})(?:=(${BARE}|${LIST}))?(${PARAMS})`;
const PARAM = String.raw`;(${KEY})(?:=(0|-?[1-9]\d{0,14}|${STRING}))?`;
const COMPONENT = String.raw`"([^" \\]*)"(?:;(key|name)="([\w.*-]+)")?`;
const INPUT = String.raw`\((?<list>(?:${COMPONENT}(?: ${COMPONENT})*)?)\)(?<rest>(?:${PARAM})*)`;
const MISTYPED = /^;((created|expires)(="|$)|(nonce|alg|keyid|tag)(=[^"]|$))/;
const PLAIN_URL =
  String.raw`(https?)://((?:[a-z0-9]+(?:-[a-z0-9]+)*\.)*[a-z]+(?::([1-9]\d{0,3}))?)` +
  String.raw`(/(?:[\w.~!$&'()*+,;=:@/-]|%[0-9A-F]{2})*)(\?[\w.~!$&'()*+,;=:@/?%-]*)?`;
// What AdCP rewrites in a path: a dot segment, and the escape of an unreserved character.
const NOT_CANONICAL = /\/\.\.?(\/|$)|%(2[DE]|3\d|[46][1-9A-F]|[57][\dA]|5F|7E)/;
const BASE64 = /^:((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}=?=?|[A-Za-z\d+/]{3}=?)?):(;|$)/;
const BASE64URL = /^:((?:[\w-]{4})*(?:[\w-]{2,3})?):(;|$)/;

/** @type {Record<string, [hash?: string, options?: object]>} RFC 9421 3.3 */
const SCHEMES = {
  ed25519: [],
  "ecdsa-p256-sha256": ["sha256", { dsaEncoding: "ieee-p1363" }],
  "ecdsa-p384-sha384": ["sha384", { dsaEncoding: "ieee-p1363" }],
  "rsa-pss-sha512": ["sha512", { padding: crypto.constants.RSA_PKCS1_PSS_PADDING, saltLength: 64 }],
  "rsa-v1_5-sha256": ["sha256"],
};

/** @type {(pattern: string, text: string) => RegExpExecArray | null} */
const matchWhole = (pattern, text) => new RegExp(`^(?:${pattern})$`).exec(text);
/** @type {(pattern: string, text: string) => string[][]} */
const matchEach = (pattern, text) => [...text.matchAll(new RegExp(pattern, "g"))];

class SmallSigner {
  /** @type {Set<string>} */
  static seen = new Set();

  /**
   * @param {Message} message
   * @param {Key} key
   */
  constructor(message, key) {
    this.message = message;
    this.key = key;
    this.headers = message.headers.map(([name, value]) => [name.toLowerCase(), value]);
  }

  /** @type {(wished: Component[], params: Params, label?: string) => Fields} */
  sign(wished, params, label = "sig1") {
    const ids = wished.map(({ name, params = {} }) => `"${name}"${this.written(params)}`);
    /** @type {Fields} */
    const added = [];
    if (ids.includes('"content-digest"') && !(this.has("content-digest") && this.digestIsTrue())) {
      const name = POLICY.rules.find(({ rule }) => rule === "digests")?.any?.[0] ?? "sha-256";
      added.push(["content-digest", `${name}=${this.token(this.digest(name))}`]);
      this.headers = [...this.headers.filter(([name]) => name !== "content-digest"), ...added];
    }
    if (this.has("signature-input") && this.members("signature-input").has(label)) {
      throw new Skip("the label is taken");
    }
    const input = `(${ids.join(" ")})${this.written(params)}`;
    const signature = this.token(this.signatureOf(this.base(input).base));
    for (const [name, value] of Object.entries({ "signature-input": input, signature })) {
      added.push([name, `${this.has(name) ? `${this.field(name)}, ` : ""}${label}=${value}`]);
    }
    return added;
  }

  /** @param {string} [wanted] */
  verify(wanted) {
    const [inputs, signatures] = [this.members("signature-input"), this.members("signature")];
    const label = wanted ?? this.ourLabel(inputs);
    const [input, signature] = [inputs.get(label), signatures.get(label)];
    const isPaired = IS_ADCP || `${[...inputs.keys()].sort()}` === `${[...signatures.keys()].sort()}`;
    if (!isPaired || !input || !signature) throw new Reject("a label is not in both fields");
    const { base, ids, params } = this.base(input);
    const rules = POLICY.rules.filter((rule) => this.applies(rule, params));
    const broken = rules.find((rule) => !this.holds(rule, { label, ids, params }));
    if (broken) throw new Reject(`the profile has the rule ${JSON.stringify(broken)}`);
    const limits = Object.fromEntries(rules.map(({ rule, limit = 0 }) => [rule, limit]));
    if (params.has("alg") && params.get("alg") !== `"${this.key.alg}"`) {
      throw new Reject("alg is not the key's");
    }
    if (!this.isTimely(params, limits)) throw new Reject("a time is out of range");
    if (ids.some((id) => id.startsWith('"content-digest"')) && !this.digestIsTrue()) {
      throw new Reject("the digest is not the body's");
    }
    if (!this.isSignature(this.bytesOf(signature), base)) return false;
    if ("no_replay" in limits) {
      if (SmallSigner.seen.has(params.get("nonce") ?? base)) throw new Reject("it has come before");
      SmallSigner.seen.add(params.get("nonce") ?? base);
    }
    return true;
  }

  /** @param {Map<string, string>} inputs */
  ourLabel(inputs) {
    /** @type {(text: string, has: boolean) => string[]} */
    const having = (text, has) =>
      [...inputs].filter(([, input]) => input.includes(text) === has).map(([label]) => label);
    const choices = [having(`;keyid="${this.key.id}"`, true), having(";keyid=", false)];
    const ours = choices.find((labels) => labels.length > 0) ?? [...inputs.keys()];
    return ours.includes("sig1") ? "sig1" : ours[0];
  }

  // The profile's rules.

  /** @type {(rule: Rule, params: Signature["params"]) => boolean} */
  applies(rule, params) {
    const [condition, ...values] = rule.if ?? [];
    switch (condition) {
      case "body":
        return Boolean(this.message.body);
      case "query":
        return this.message.url.split("#")[0].includes("?");
      case "field":
        return this.has(values[0]);
      case "method":
        return values.includes(this.message.method);
      case "tag":
        return params.get("tag") === values[0];
      case "param":
        return params.has(values[0]);
      case "no_param":
        return !params.has(values[0]);
      case "several_signatures":
        return this.members("signature-input").size > 1;
    }
    return true;
  }

  /** @type {(rule: Rule, signature: Signature) => boolean} */
  holds({ rule, name = "", any = [], limit = 0 }, { label, ids, params }) {
    const values = any.map((value) => value.replaceAll("{label}", label));
    // A whole field covers each of its members.
    const isCovered = values.some((id) => ids.includes(id) || ids.includes(id.split(";key=")[0]));
    const [value, nonce, keyid] = [name, "nonce", "keyid"].map((it) => params.get(it));
    switch (rule) {
      case "cover":
        return isCovered;
      case "never_cover":
        return !isCovered;
      case "param":
        return value !== undefined && (values.length === 0 || values.includes(value));
      case "no_param":
        return value === undefined;
      case "nonce_bytes":
        return !nonce || Boolean(matchWhole(`"[\\w-]{${Math.ceil((limit * 4) / 3)},}"`, nonce));
      case "field":
        return this.has(name);
      case "dictionary":
        return !this.has(name) || !this.field(name).startsWith('"');
      case "url_member": {
        if (!this.has(name)) return true;
        const isBare = this.field(name).startsWith('"');
        return /^"https:\/\//i.test((isBare ? this.field(name) : this.members(name).get(values[0])) ?? "");
      }
      case "label":
        return values.includes(label);
      case "thumbprint":
        return !keyid || keyid === `"${this.thumbprint()}"`;
      case "max_signatures":
        return this.members("signature-input").size <= limit;
      case "algorithms":
        return values.includes(this.key.alg);
      case "digests":
        return !this.has("content-digest") || values.some((it) => this.members("content-digest").has(it));
    }
    return true;
  }

  /** @type {(params: Signature["params"], limits: Record<string, number>) => boolean} */
  isTimely(params, { skew, max_age, min_lifetime = 0, max_lifetime = Infinity }) {
    const now = Math.floor(Date.now() / 1000);
    const created = Number(params.get("created") ?? now);
    const expires = Number(params.get("expires") ?? Infinity);
    // Where nothing else ends a signature, five minutes do.
    const oldest = now - (skew ?? 0) - (max_age ?? (params.has("expires") ? Infinity : 300));
    const lifetime = params.has("created") && params.has("expires") ? expires - created : NaN;
    return (
      created >= Math.max(oldest, 0) &&
      created <= now + (skew ?? 60) &&
      expires >= now - (skew ?? 0) &&
      !(lifetime < min_lifetime || lifetime > max_lifetime)
    );
  }

  // The signature base: RFC 9421 2.5.

  /** @param {string} input A member of Signature-Input. */
  base(input) {
    if (/^[^(]|^\(("[^"\\]*" )*[^" )]/.test(input)) throw new Reject("not a list of strings");
    const { list, rest = "" } = matchWhole(INPUT, input)?.groups ?? {};
    const pairs = matchEach(PARAM, rest);
    const params = new Map(pairs.map(([, name, value = ""]) => [name, value]));
    if (list === undefined || params.size < pairs.length) {
      throw new Skip("parameters that are not in their plain form");
    }
    if (pairs.some(([pair]) => MISTYPED.test(pair))) throw new Reject("a parameter's type is wrong");
    const components = matchEach(COMPONENT, list);
    const ids = components.map(([id]) => id);
    if (new Set(ids).size < ids.length) throw new Reject("a component is covered twice");
    const lines = components.map(([id, name, ...param]) => `${id}: ${this.value(name, param)}\n`);
    return { base: `${lines.join("")}"@signature-params": ${input}`, ids, params };
  }

  /** @type {(name: string, param: string[]) => string} */
  value(name, [param, argument]) {
    if (name === "@query-param" && param === "name") {
      const query = this.derived("@query");
      if (/[^\w.*=&-]/.test(query.slice(1))) throw new Skip("a query to encode again");
      const values = new URLSearchParams(query).getAll(argument);
      if (values.length !== 1) throw new Reject("not one such query parameter");
      return encodeURIComponent(values[0]);
    }
    if (param === "name" || (param && name[0] === "@")) {
      throw new Reject("a component's parameter does not apply");
    }
    if (param === "key") {
      const member = this.members(name).get(argument);
      if (!member) throw new Reject("no such member");
      if (!matchWhole(`${STRING}(?:${PARAM})?`, member)) {
        throw new Skip("a member that is not a plain string");
      }
      return member;
    }
    if (IS_ADCP && name === "content-type" && this.field(name).includes(",")) {
      throw new Skip("perhaps several types");
    }
    return name[0] === "@" ? this.derived(name) : this.field(name);
  }

  /** @param {string} name */
  derived(name) {
    const { method, url } = this.message;
    const [, scheme, authority, port, path, query = ""] = matchWhole(PLAIN_URL, url) ?? [];
    if (!scheme || port === (scheme === "https" ? "443" : "80")) throw new Skip("a URL to normalize");
    if (!/^[\w-]+$/.test(method)) throw new Skip("an unusual method");
    const hosts = [...this.lines("host"), ...this.lines(":authority")];
    if (IS_ADCP && (NOT_CANONICAL.test(path) || hosts.some((host) => host !== authority))) {
      throw new Skip("a URL or Host to canonicalize");
    }
    if (name === "@request-target" && method.toUpperCase() === "CONNECT") {
      throw new Skip("a target in authority form");
    }
    /** @type {Record<string, string>} */
    const values = {
      "@method": IS_ADCP ? method.toUpperCase() : method,
      "@target-uri": url,
      "@scheme": scheme,
      "@authority": authority,
      "@path": path,
      "@query": query || "?",
      "@request-target": path + query,
    };
    if (!(name in values)) throw new Reject(`a request has no ${name}`);
    return values[name];
  }

  // Fields.

  /** @param {string} name */
  lines(name) {
    return this.headers.filter(([given]) => given === name).map(([, value]) => value);
  }

  /** @param {string} name */
  has(name) {
    return this.lines(name).length > 0;
  }

  /** @param {string} name */
  field(name) {
    if (!this.has(name) || /[^\w!#$%&'*+.^|~`-]/.test(name)) throw new Reject(`no ${name} field`);
    const lines = this.lines(name);
    if (lines.some((line) => /[^\t -~]/.test(line))) throw new Skip("a value that is not plain ASCII");
    return lines.map((line) => line.trim()).join(", ");
  }

  /** @param {string} name A dictionary field. Its members are returned as they are written. */
  members(name) {
    if (!matchWhole(`${MEMBER}(?:[ \t]*,[ \t]*${MEMBER})*`, this.field(name))) {
      throw new Reject(`${name} is empty or malformed`);
    }
    const found = matchEach(MEMBER, this.field(name));
    const members = new Map(found.map(([, key, item = "?1", params]) => [key, item + params]));
    if (members.size < found.length) throw new Skip("a repeated member");
    return members;
  }

  /** @param {Params} params */
  written(params) {
    return Object.entries(params)
      .map(([name, value]) => (value === true ? `;${name}` : `;${name}=${JSON.stringify(value)}`))
      .join("");
  }

  /** @param {Buffer} bytes */
  token(bytes) {
    return `:${bytes.toString(POLICY.bytes === "adcp-3.0" ? "base64url" : "base64")}:`;
  }

  /** @param {string} member */
  bytesOf(member) {
    const token = BASE64.exec(member) ?? (POLICY.bytes === "adcp-3.0" && BASE64URL.exec(member));
    if (!token) throw new Reject("not a byte sequence");
    return Buffer.from(token[1], "base64");
  }

  // Cryptography.

  /** @param {string} name */
  digest(name) {
    return crypto.createHash(name.replace("-", "")).update(this.message.body ?? "").digest();
  }

  digestIsTrue() {
    const known = [...this.members("content-digest")].filter(([it]) => /^sha-(256|512)$/.test(it));
    return known.length > 0 && known.every(([name, it]) => this.digest(name).equals(this.bytesOf(it)));
  }

  /** RFC 7638. */
  thumbprint() {
    const members = JSON.stringify(this.key.jwk, ["crv", "e", "k", "kty", "n", "x", "y"]);
    return crypto.createHash("sha256").update(members).digest("base64url");
  }

  /** @param {string} base */
  signatureOf(base) {
    const { alg, jwk } = this.key;
    if (jwk.k) return crypto.createHmac("sha256", Buffer.from(jwk.k, "base64")).update(base).digest();
    const [hash, options] = SCHEMES[alg];
    const key = crypto.createPrivateKey({ key: jwk, format: "jwk" });
    return crypto.sign(hash, Buffer.from(base), { key, ...options });
  }

  /** @type {(signature: Buffer, base: string) => boolean} */
  isSignature(signature, base) {
    const { alg, jwk } = this.key;
    if (jwk.k) return this.signatureOf(base).equals(signature);
    // Node throws at an ECDSA signature of the wrong length.
    if (jwk.y && signature.length !== 2 * Buffer.from(jwk.y, "base64").length) return false;
    const [hash, options] = SCHEMES[alg];
    const key = crypto.createPublicKey({ key: jwk, format: "jwk" });
    return crypto.verify(hash, Buffer.from(base), { key, ...options }, signature);
  }
}

// The protocol.

/** @param {any} request */
async function answer(request) {
  const { status, target, trailers } = request.message;
  if (status !== undefined || target !== undefined || trailers)
    return { skip: "not a plain request" };
  try {
    if (request.op === "sign") return { ok: { headers: await sign(request) } };
    return (await verify(request)) ? { ok: { verified: true } } : { reject: "not verified" };
  } catch (error) {
    // The round trip replaces half a surrogate pair, which is not valid in the protocol.
    const why = Buffer.from(String(error)).toString();
    if (error instanceof Skip) return { skip: why };
    // ADD YOUR LIBRARY'S ERROR CLASS HERE.
    if (error instanceof Reject) return { reject: why };
    return { crash: why, trace: Object(error).stack };
  }
}

console.log(JSON.stringify(hello));
// Not readline, which may also end a line at U+2028.
let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop() ?? "";
  for (const line of lines) {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ id: request.id, ...(await answer(request)) }));
  }
}
