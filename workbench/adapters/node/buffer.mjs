// Node's base64 decoder.

import { BUILDING_BLOCK, serve } from "./protocol.mjs";

/** @param {import("./protocol.mjs").TokenCase} request */
function token(request) {
  const encoding = request.profile === "adcp-3.0" ? "base64url" : "base64";
  return { ok: { hex: Buffer.from(request.token, encoding).toString("hex") } };
}

await serve({
  ...BUILDING_BLOCK,
  name: "node-buffer",
  version: process.versions.node,
  ops: { token },
});
