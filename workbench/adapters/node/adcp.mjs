// The official AdCP SDK for TypeScript.
//
// Only the signer role: the SDK's verifier makes further checks that these functions lack, and
// keeps its signature base to itself.

import {
  RequestSignatureError,
  buildSignatureBase,
  canonicalAuthority,
  canonicalTargetUri,
  parseSignature,
  parseSignatureInput,
} from "@adcp/sdk/signing";
import { distinctHeaders, installedVersion, isInvalidUrl, serve } from "./protocol.mjs";

/** @import { Answer, SignerCase, TokenCase, UrlCase } from "./protocol.mjs" */

// RFC 9421 defines these, and the SDK says that it does not support them.
const UNSUPPORTED_DERIVED = new Set([
  "@scheme",
  "@request-target",
  "@path",
  "@query",
  "@query-param",
]);

/** @param {UrlCase} request */
function url({ url }) {
  return { ok: { target_uri: canonicalTargetUri(url), authority: canonicalAuthority(url) } };
}

/**
 * @param {TokenCase} request
 * @returns {Answer}
 */
function token({ token }) {
  if (token.includes(":")) return { skip: "a colon would end the token early" };
  const { bytes } = parseSignature(`sig1=:${token}:`, "sig1");
  return { ok: { hex: Buffer.from(bytes).toString("hex") } };
}

/**
 * @param {SignerCase} request
 * @returns {Answer}
 */
function base({ message, signature_params: params }) {
  if ("status" in message) return { skip: "no API for responses" };
  const outline = params.replace(/"(?:[^"\\]|\\.)*"/g, '""');
  if (/^[ \t]|[ \t]$|\)[^)]*,/.test(outline)) {
    return { skip: "the parameters cannot be framed as one member of Signature-Input" };
  }
  if (/^\([^);]*;[^)]*\)/.test(outline)) return { skip: "no API for component parameters" };

  const input = parseSignatureInput(`sig1=${params}`);
  if (input.components.some((name) => UNSUPPORTED_DERIVED.has(name))) {
    return { skip: "a derived component that the SDK does not support" };
  }
  const request = { ...message, headers: distinctHeaders(message.headers) };
  const { components, signatureParamsValue } = input;
  return {
    ok: { base: buildSignatureBase(components, request, input.params, signatureParamsValue) },
  };
}

await serve({
  name: "adcp-ts",
  version: installedVersion("@adcp/sdk"),
  profiles: ["adcp-3.0"],
  roles: ["signer"],
  ops: { url, token, base },
  rejection: (error) =>
    error instanceof RequestSignatureError ? { code: error.code } : isInvalidUrl(error) && {},
});
