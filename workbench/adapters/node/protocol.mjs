// The peer's side of the sigdiff protocol. It needs nothing but Node.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/**
 * @typedef {[name: string, value: string]} Field
 * @typedef {{headers: Field[], trailers?: Field[], body?: string}} Content
 * @typedef {Content & {method: string, url: string, target?: string}} HttpRequest
 * @typedef {Content & {status: number}} HttpResponse
 *
 * @typedef {{url: string}} UrlCase
 * @typedef {{profile: string, token: string}} TokenCase
 * @typedef {{message: HttpRequest | HttpResponse, request?: HttpRequest}} Exchange
 * @typedef {Exchange & {role: "signer", signature_params: string}} SignerCase
 * @typedef {Exchange & {role: "verifier", label?: string}} VerifierCase
 * @typedef {{reject: string, code?: string}} Refusal
 * @typedef {{ok: Record<string, unknown>} | {skip: string} | {crash: string, trace?: string} | Refusal} Answer
 *
 * @typedef {Record<string, string | number | true>} Params
 * @typedef {{name: string, params?: Params}} Component
 * @typedef {{id: string, alg: string, jwk: Record<string, any>, pem: string}} Key
 *   Private for `sign`, public for `verify`. An HMAC key has no `pem`.
 * @typedef {object} VerifyCase
 * @property {string} profile
 * @property {HttpRequest & {status?: number}} message A response has no `method` or `url`.
 * @property {Key} key
 * @property {HttpRequest} [request] What a response answers.
 * @property {string} [label]
 * @property {Record<string, "dictionary" | "list" | "item">} [field_types]
 * @typedef {VerifyCase & {components: Component[], params: Params}} SignCase
 * @typedef {Iterable<Field> | object} Fields Pairs, `Headers`, or an object of names and values.
 *
 * @typedef {object} Peer
 * @property {string} name
 * @property {string} version
 * @property {(request: SignCase) => Fields | Promise<Fields>} [sign]
 *   Returns the signed message's fields, or only the new ones.
 * @property {(request: VerifyCase) => boolean | Promise<boolean>} [verify]
 * @property {(error: Error) => {code?: string} | boolean} [rejection]
 *   Recognizes an error that the library throws on purpose. Any other is a crash.
 * @property {string[]} [profiles] The default is `rfc9421`.
 * @property {string[]} [algorithms] The default is `ed25519`.
 * @property {{components?: string[], params?: Params, headers?: Field[], label?: string}} [requires]
 *   What every signature must have. A parameter given as `true` may have any value.
 * @property {("responses" | "trailers" | "targets" | "labels")[]} [takes]
 *   What `sign` and `verify` can be given, beyond a request with one signature.
 * @property {boolean} [choosesComponents] `sign` cannot be told what to cover, so under
 *   `rfc9421` a wish that it does not meet is skipped.
 * @property {Record<string, (request: any) => Answer | Promise<Answer>>} [ops] The other operations.
 * @property {("signer" | "verifier")[]} [roles]
 * @property {"building-block"} [kind]
 */

/** Throw this where the library's API cannot be given the request. */
export class Skip extends Error {}

/** @type {Pick<Peer, "kind" | "profiles" | "roles">} */
export const BUILDING_BLOCK = {
  kind: "building-block",
  profiles: ["adcp-3.0", "adcp-3.2", "rfc9421"],
  roles: ["signer"],
};

// Errors may quote the whole input.
const MAX_REASON_LENGTH = 300;

/**
 * Answers requests until standard input ends.
 * @param {Peer} peer
 */
export async function serve(peer) {
  const { name, version, kind, profiles = ["rfc9421"], roles, algorithms, requires } = peer;
  const ops = { ...peer.ops };
  if (peer.sign) ops.sign = (request) => answerSign(peer, request);
  if (peer.verify) ops.verify = (request) => answerVerify(peer, request);
  const offers = { ops: Object.keys(ops), profiles, roles, algorithms, requires };
  send({ sigdiff: 1, name, version, kind, ...offers });
  // Not readline, which may also end a line at U+2028.
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const request = JSON.parse(line);
      // Loading it starts V8's counters, which slow the library down.
      const places = request.cover?.length ? await import("./places.mjs") : undefined;
      const answered = await answer({ ...peer, ops, profiles }, request);
      send({ id: request.id, ...answered, coverage: await places?.reached(request.cover) });
    }
  }
}

/**
 * Of the copy that the running script imports. Reads the file, which `exports` may hide.
 * @param {string} packageName
 * @returns {string}
 */
export function installedVersion(packageName) {
  const folders = createRequire(process.argv[1]).resolve.paths(packageName) ?? [];
  const file = folders.map((folder) => join(folder, packageName, "package.json")).find(existsSync);
  if (!file) throw new Error(`${packageName} is not installed`);
  return JSON.parse(readFileSync(file, "utf8")).version;
}

/**
 * Whether this is how `new URL` refuses its input.
 * @param {Error} error
 */
export function isInvalidUrl(error) {
  return "code" in error && error.code === "ERR_INVALID_URL";
}

/**
 * The shape of Node's `headersDistinct`: each lowercase name with all its lines.
 * @param {Field[]} fields
 * @returns {Record<string, string[]>}
 */
export function distinctHeaders(fields) {
  /** @type {Record<string, string[]>} */
  const headers = Object.create(null);
  for (const [name, value] of fields) (headers[name.toLowerCase()] ??= []).push(value);
  return headers;
}

/**
 * As `Signature-Input` writes it: `"@query-param";name="a"`.
 * @param {Component} component
 */
export function componentId({ name, params = {} }) {
  const suffixes = Object.entries(params).map(([key, value]) =>
    value === true ? `;${key}` : `;${key}=${JSON.stringify(value)}`,
  );
  return JSON.stringify(name) + suffixes.join("");
}

/**
 * Whether a component, wished for or signed, has a flag such as `sf`.
 * @param {VerifyCase & {components?: Component[]}} request
 * @param {string} flag
 */
export function usesFlag({ message, components }, flag) {
  if (components) return components.some(({ params }) => params?.[flag]);
  return new RegExp(`; *${flag}\\b[^(]*\\)`).test(inputOutline(message));
}

/**
 * Whether `sig1=` before these signature parameters makes one member of `Signature-Input`.
 * @param {string} params
 */
export function isOneMember(params) {
  return !/^[ \t]|[ \t]$|\)[^)]*,/.test(outline(params));
}

/**
 * @param {Peer & Required<Pick<Peer, "ops" | "profiles">>} peer
 * @param {{op: string, profile: string, role?: "signer" | "verifier"}} request
 */
async function answer(peer, request) {
  const { op, profile, role } = request;
  if (!Object.hasOwn(peer.ops, op)) return { skip: "operation not offered" };
  if (!peer.profiles.includes(profile)) return { skip: "profile not offered" };
  if (role && peer.roles && !peer.roles.includes(role)) return { skip: "role not offered" };
  try {
    return await peer.ops[op](request);
  } catch (error) {
    const text = error instanceof Skip ? error.message : String(error);
    // The round trip replaces half a surrogate pair, which is not valid in the protocol.
    const why = Buffer.from(text.slice(0, MAX_REASON_LENGTH)).toString();
    if (error instanceof Skip) return { skip: why };
    const rejection = error instanceof Error && peer.rejection?.(error);
    if (!rejection) return { crash: why, trace: Object(error).stack };
    return { reject: why, ...(rejection === true ? {} : rejection) };
  }
}

/**
 * @param {Peer} peer
 * @param {SignCase} request
 * @returns {Promise<Answer>}
 */
async function answerSign(peer, request) {
  skipUnlessTaken(peer, request);
  const before = distinctHeaders(request.message.headers);
  const fields = /** @type {Fields} */ (await peer.sign?.(request));
  if (!fields || typeof fields !== "object") return { crash: "sign must return the fields" };
  const pairs = Symbol.iterator in fields ? [...fields] : Object.entries(fields);
  const after = distinctHeaders(
    pairs.flatMap(([name, lines]) =>
      [lines ?? []].flat().map((line) => /** @type {Field} */ ([name, line])),
    ),
  );
  const input = after["signature-input"]?.join() ?? "";
  const isMet = request.components.every((wish) => input.includes(componentId(wish)));
  // Any other profile says what must be covered, and the signer is judged by that.
  if (peer.choosesComponents && request.profile === "rfc9421" && !isMet) {
    return { skip: "the library chooses what to cover" };
  }
  const headers = Object.entries(after)
    .filter(([name, lines]) => lines.join(", ") !== before[name]?.join(", "))
    .flatMap(([name, lines]) => lines.map((line) => [name, line]));
  return { ok: { headers } };
}

/**
 * @param {Peer} peer
 * @param {VerifyCase} request
 * @returns {Promise<Answer>}
 */
async function answerVerify(peer, request) {
  skipUnlessTaken(peer, request);
  // AdCP says which of several signatures counts. RFC 9421 leaves that to the caller.
  const mustChoose = request.label || request.profile === "rfc9421";
  if (
    mustChoose &&
    inputOutline(request.message).includes(",") &&
    !peer.takes?.includes("labels")
  ) {
    return { skip: "no API to choose among signatures" };
  }
  const verified = await peer.verify?.(request);
  if (typeof verified !== "boolean") return { crash: "verify must return true or false" };
  return verified ? { ok: { verified } } : { reject: "not verified" };
}

/**
 * @param {Peer} peer
 * @param {VerifyCase} request
 */
function skipUnlessTaken({ algorithms = ["ed25519"], takes = [] }, { key, message, request }) {
  if (!algorithms.includes(key.alg)) throw new Skip("algorithm not offered");
  const has = {
    responses: message.status,
    trailers: message.trailers?.[0] ?? request?.trailers?.[0],
    targets: message.target ?? request?.target,
  };
  for (const [part, value] of Object.entries(has)) {
    if (value !== undefined && !takes.some((t) => t === part)) throw new Skip(`no API for ${part}`);
  }
}

/** @param {Content} message */
function inputOutline({ headers }) {
  return outline(distinctHeaders(headers)["signature-input"]?.join() ?? "");
}

/**
 * Empties the quoted strings, so that any delimiter left is a real one.
 * @param {string} structuredField
 */
function outline(structuredField) {
  return structuredField.replace(/"(?:[^"\\]|\\.)*"/g, '""');
}

/**
 * One write for each answer: if the next input hangs, it is the first one unanswered.
 * @param {object} line
 */
function send(line) {
  process.stdout.write(`${JSON.stringify(line)}\n`);
}
