// All that an adapter imports: the protocol, and its messages and keys in the shapes that libraries
// take. Where a shape cannot hold a message, the case is skipped.

import * as nodeCrypto from "node:crypto";
import { Skip, distinctHeaders, isInvalidUrl } from "./protocol.mjs";

/** @import { Component, Field, HttpRequest, Key, Params } from "./protocol.mjs" */

export * from "./protocol.mjs";

const UNJOINABLE = "one value cannot hold repeated lines that need trimming";
const { RSA_PKCS1_PSS_PADDING: PSS } = nodeCrypto.constants;
const P1363 = { dsaEncoding: "ieee-p1363" };
/** @type {Record<string, {jose: string, hash?: string, options?: object}>} RFC 9421 3.3 */
const SCHEMES = {
  ed25519: { jose: "EdDSA" },
  "ecdsa-p256-sha256": { jose: "ES256", hash: "sha256", options: P1363 },
  "ecdsa-p384-sha384": { jose: "ES384", hash: "sha384", options: P1363 },
  "rsa-pss-sha512": { jose: "PS512", hash: "sha512", options: { padding: PSS, saltLength: 64 } },
  "rsa-v1_5-sha256": { jose: "RS256", hash: "sha256" },
  "hmac-sha256": { jose: "HS256" },
};
export const ALGORITHMS = Object.keys(SCHEMES);

/**
 * How a library with no error class of its own refuses: a bare `Error`, or one from `new URL` or
 * from structured-headers, of which each library may have its own copy.
 * @param {Error} error
 */
export function isPlainError(error) {
  const deliberate = ["Error", "ParseError", "SerializeError"];
  return deliberate.includes(error.constructor.name) || isInvalidUrl(error);
}

/**
 * After a blank last line, a library trims the space that joining put before it.
 * @param {string[]} lines
 */
function endsBlank(lines) {
  return lines.length > 1 && !lines[lines.length - 1].trim();
}

/**
 * One value for each lowercase name, as a server hands them on.
 * @param {Field[]} fields
 * @param {string[]} [without] Fields that the library makes itself.
 * @returns {Record<string, string>}
 */
export function joinedHeaders(fields, without = []) {
  const kept = Object.entries(distinctHeaders(fields)).filter(([name]) => !without.includes(name));
  for (const [, lines] of kept) {
    const isPadded = lines.length > 1 && lines.some((line) => /^[ \t]|[ \t]$/.test(line));
    if (isPadded || endsBlank(lines)) throw new Skip(UNJOINABLE);
  }
  return Object.fromEntries(kept.map(([name, lines]) => [name, lines.join(", ")]));
}

/**
 * Skips what Fetch refuses or rewrites, since the library would see another message.
 * @param {HttpRequest} message
 */
export function fetchRequest({ method, url, headers, body }) {
  let request;
  try {
    // As bytes, or Fetch adds a Content-Type.
    request = new Request(url, { method, headers, body: body ? Buffer.from(body) : null });
  } catch (error) {
    throw new Skip(`a Request cannot hold this message: ${error}`);
  }
  if (request.url !== url || request.method !== method) throw new Skip("a Request rewrites this");
  const byName = distinctHeaders(headers);
  if (byName.cookie?.[1] !== undefined) throw new Skip("Fetch merges cookies");
  if (Object.values(byName).some(endsBlank)) throw new Skip(UNJOINABLE);
  return request;
}

/**
 * What the request line holds. CONNECT has none unless it is given.
 * @param {HttpRequest} message
 */
export function requestTarget({ method, url, target }) {
  if (target !== undefined || method === "CONNECT") return target;
  return url.replace(/^[^/]*\/\/[^/?#]*\/?([^#]*).*/s, "/$1");
}

/**
 * For an API that takes no component parameters.
 * @param {Component[]} components
 */
export function componentNames(components) {
  if (components.some(({ params }) => Object.keys(params ?? {}).length > 0)) {
    throw new Skip("no API for component parameters");
  }
  return components.map(({ name }) => name);
}

/**
 * The parameters, with `created` and `expires` as dates.
 * @param {Params} params
 * @returns {Record<string, any>}
 */
export function withDates(params) {
  const dates = ["created", "expires"]
    .filter((name) => name in params)
    .map((name) => [name, new Date(Number(params[name]) * 1000)]);
  if (dates.some(([, date]) => Number.isNaN(Number(date)))) throw new Skip("no Date is that late");
  return { ...params, ...Object.fromEntries(dates) };
}

/**
 * The JWK, with its `alg` and the one operation that this half can do.
 * @param {Key} key
 * @returns {any}
 */
export function joseKey({ jwk, alg }) {
  return { ...jwk, alg: SCHEMES[alg].jose, key_ops: [jwk.d ? "sign" : "verify"] };
}

/**
 * The PEM text, or the bytes of an HMAC secret.
 * @param {Key} key
 */
export function keyMaterial({ pem, jwk }) {
  return pem ?? Buffer.from(jwk.k, "base64url");
}

/** @type {Map<string, nodeCrypto.KeyObject>} Parsing a PEM takes longer than signing. */
const parsedKeys = new Map();

/**
 * The key as Node's `crypto` holds it.
 * @param {Key} key
 */
export function keyObject(key) {
  if (!key.pem) return nodeCrypto.createSecretKey(Buffer.from(key.jwk.k, "base64url"));
  const parse = key.jwk.d ? nodeCrypto.createPrivateKey : nodeCrypto.createPublicKey;
  const parsed = parsedKeys.get(key.pem) ?? parse(key.pem);
  parsedKeys.set(key.pem, parsed);
  return parsed;
}

/**
 * For a library that leaves the cryptography to its caller.
 * @param {Key} key
 * @param {string | Uint8Array} base
 * @returns {Uint8Array}
 */
export function signBytes(key, base) {
  if (!key.pem) return nodeCrypto.createHmac("sha256", keyMaterial(key)).update(base).digest();
  const { hash, options } = SCHEMES[key.alg];
  return nodeCrypto.sign(hash, Buffer.from(base), { key: keyObject(key), ...options });
}

/**
 * @param {Key} key
 * @param {string | Uint8Array} base
 * @param {Uint8Array} signature
 */
export function verifyBytes(key, base, signature) {
  if (!key.pem) return Buffer.compare(signBytes(key, base), signature) === 0;
  const { hash, options } = SCHEMES[key.alg];
  try {
    return nodeCrypto.verify(hash, Buffer.from(base), { key: keyObject(key), ...options }, signature);
  } catch (error) {
    // Node throws at an ECDSA signature of the wrong length.
    if (Object(error).code === "ERR_CRYPTO_OPERATION_FAILED") return false;
    throw error;
  }
}
