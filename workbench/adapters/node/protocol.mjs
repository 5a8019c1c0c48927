// The peer's side of the sigdiff protocol.

import { createRequire } from "node:module";

/**
 * @typedef {[name: string, value: string]} Field
 * @typedef {{method: string, url: string, target?: string, headers: Field[]}} HttpRequest
 * @typedef {{status: number, headers: Field[]}} HttpResponse
 *
 * @typedef {{url: string}} UrlCase
 * @typedef {{profile: string, token: string}} TokenCase
 * @typedef {{message: HttpRequest | HttpResponse, request?: HttpRequest}} Exchange
 * @typedef {Exchange & {role: "signer", signature_params: string}} SignerCase
 * @typedef {Exchange & {role: "verifier", label?: string}} VerifierCase
 *
 * @typedef {{ok: Record<string, string>} | {skip: string} | {reject: string, code?: string}} Answer
 *
 * @typedef {object} Peer
 * @property {string} name
 * @property {string} version
 * @property {"building-block"} [kind]
 * @property {string[]} profiles
 * @property {("signer" | "verifier")[]} roles
 * @property {Record<string, (request: any) => Answer | Promise<Answer>>} ops
 * @property {(error: Error) => {code?: string} | false} [rejection]
 *   Recognizes an error that the library throws on purpose. Any other is a crash.
 */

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
  const { name, version, kind, profiles, roles } = peer;
  send({ sigdiff: 1, name, version, kind, ops: Object.keys(peer.ops), profiles, roles });
  // Not readline, which may also end a line at U+2028.
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const request = JSON.parse(line);
      send({ id: request.id, ...(await answer(peer, request)) });
    }
  }
}

/**
 * @param {string} packageName
 * @returns {string}
 */
export function installedVersion(packageName) {
  return createRequire(import.meta.url)(`${packageName}/package.json`).version;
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
 * @param {Peer} peer
 * @param {{op: string, profile: string, role?: "signer" | "verifier"}} request
 */
async function answer(peer, request) {
  const { op, profile, role } = request;
  if (!Object.hasOwn(peer.ops, op)) return { skip: "operation not offered" };
  if (!peer.profiles.includes(profile)) return { skip: "profile not offered" };
  if (role && !peer.roles.includes(role)) return { skip: "role not offered" };
  try {
    return await peer.ops[op](request);
  } catch (error) {
    // The round trip replaces half a surrogate pair, which is not valid in the protocol.
    const why = Buffer.from(String(error).slice(0, MAX_REASON_LENGTH)).toString();
    const rejection = error instanceof Error && peer.rejection?.(error);
    return rejection ? { reject: why, ...rejection } : { crash: why };
  }
}

/**
 * One write for each answer: if the next input hangs, it is the first one unanswered.
 * @param {object} line
 */
function send(line) {
  process.stdout.write(`${JSON.stringify(line)}\n`);
}
