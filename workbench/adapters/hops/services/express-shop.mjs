// A small shop on Express, behind npm's http-message-signatures.
// Usage: express-shop.mjs PORT PUBLIC_KEY_PEM. The variable FAULT plants one mistake.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import express from "express";
import { createVerifier, httpbis } from "http-message-signatures";

const [port, keyFile] = process.argv.slice(2);
const publicKey = readFileSync(keyFile, "utf8");
const fault = process.env.FAULT;
const [KEY_ID, TAG, TOKEN] = ["partner-7", "shop-v1", "Bearer tok-e6c1a9f04b"];
const [BURST, PER_SECOND] = [200, 200];

/** @typedef {import("http-message-signatures").SignatureParameters} Parameters */
/** @type {Set<unknown>} */
const nonces = new Set();
/** @type {Set<string>} */
const idempotencyKeys = new Set();

/** @type {(request: express.Request) => string[]} */
function demandedComponents(request) {
  if (fault === "nothing-covered") return [];
  if (fault === "only-method-covered") return ["@method"];
  const ofBody = request.body?.length ? ["content-type", "content-digest"] : [];
  const ofPost = request.method === "POST" ? ["idempotency-key"] : [];
  return ["@method", "@authority", "@path", "@query", ...ofBody, ...ofPost];
}

/** @type {(request: express.Request) => boolean} */
function hasTrueDigest(request) {
  const digest = createHash("sha256").update(request.body ?? "").digest("base64");
  const members = request.get("content-digest")?.split(/, */);
  return members?.includes(`sha-256=:${digest}:`) ?? true;
}

/**
 * The library takes a component that is covered twice, and a `created` that is a string.
 * @type {(base: Buffer) => boolean}
 */
function isWellFormed(base) {
  const lines = String(base).split("\n");
  const names = new Set(lines.map((line) => line.split(": ")[0]));
  return names.size === lines.length && /;created=\d+(;|$)/.test(lines.at(-1) ?? "");
}

/**
 * The parameters of each of the partner's signatures, and whether its bytes are right.
 * @type {(request: express.Request, requiredFields: string[]) => Promise<[Parameters, boolean][]>}
 */
async function signaturesOf(request, requiredFields) {
  const { method, protocol, originalUrl } = request;
  const target = fault === "decoded-path" ? originalUrl.replaceAll("%40", "@") : originalUrl;
  const url = `${protocol}://${request.get("host")}${target}`;
  const headers = /** @type {Record<string, string[]>} */ (request.headersDistinct);
  /** @type {[Parameters, boolean][]} */
  const found = [];
  /** @type {import("http-message-signatures").VerifierFinder} */
  const keyLookup = async (params) => {
    if (params.keyid !== KEY_ID || params.tag !== TAG) return null;
    const algorithm = (fault === "algorithm-confusion" && params.alg) || "ed25519";
    /** @type {[Parameters, boolean]} */
    const entry = [params, false];
    found.push(entry);
    const check = createVerifier(publicKey, algorithm);
    const verify = async (/** @type {Buffer} */ base, /** @type {Buffer} */ signature) =>
      (entry[1] = isWellFormed(base) && (await check(base, signature)) === true);
    return { algs: [algorithm], verify };
  };
  const maxAge = fault === "age-unchecked" ? undefined : 300;
  const config = { keyLookup, requiredFields, requiredParams: ["created", "nonce"], maxAge, tolerance: 5 };
  await httpbis.verifyMessage(config, { method, url, headers }).catch(() => null);
  return found;
}

/** Why the request is refused, if it is. @type {(request: express.Request) => Promise<string | null>} */
async function refusal(request) {
  if (fault === "unsigned-accepted" && !request.get("signature")) return null;
  let signatures = await signaturesOf(request, demandedComponents(request));
  if (fault === "any-signature" && signatures.length > 1) {
    signatures = (await signaturesOf(request, [])).filter(([, isRight]) => isRight);
  }
  if (signatures.length === 0) return `no signature by a known keyid with the tag ${TAG}`;
  if (!signatures.every(([, isRight]) => isRight)) return "signature not valid";
  if (fault !== "digest-unchecked" && !hasTrueDigest(request)) return "digest mismatch";
  const [[{ nonce }]] = signatures;
  if (fault !== "replay-accepted" && nonces.has(nonce)) return "nonce was used";
  nonces.add(nonce);
  return null;
}

let [tokens, filledAt] = [BURST, Date.now()];
/** @type {express.RequestHandler} */
function limitRate(_request, response, next) {
  tokens = Math.min(BURST, tokens + ((Date.now() - filledAt) * PER_SECOND) / 1000);
  filledAt = Date.now();
  if (tokens < 1) return void response.set("Retry-After", "1").sendStatus(429);
  tokens -= 1;
  next();
}

/** @type {(request: express.Request, response: express.Response, next: () => void) => Promise<void>} */
async function authenticate(request, response, next) {
  const error = request.get("authorization") === TOKEN ? await refusal(request) : "bad token";
  if (error) return void response.status(401).json({ error });
  next();
}

/** @type {(body: Buffer | undefined) => boolean} */
function isOrder(body) {
  try {
    const { sku, quantity } = JSON.parse(String(body));
    return typeof sku === "string" && Number.isInteger(quantity);
  } catch {
    return false;
  }
}

const app = express().use(limitRate, express.raw({ type: () => true, inflate: false }));
app.post("/orders", authenticate, (request, response) => {
  const key = request.get("idempotency-key");
  if (!key || !isOrder(request.body)) {
    return void response.status(400).json({ error: "an order needs sku, quantity and Idempotency-Key" });
  }
  response.status(idempotencyKeys.has(key) ? 200 : 201).json({ order: key });
  idempotencyKeys.add(key);
});
app.get("/users/:name", authenticate, (request, response) => {
  response.sendStatus(["ann", "ann@example.com"].includes(String(request.params.name)) ? 200 : 404);
});
app.get("/health", (_request, response) => void response.sendStatus(200));
app.set("env", "test").listen(Number(port), "127.0.0.1", (error) => {
  if (error) throw error;
});
