// Node's WHATWG URL parser.

import { BUILDING_BLOCK, isInvalidUrl, serve } from "./protocol.mjs";

/** @param {import("./protocol.mjs").UrlCase} request */
function url(request) {
  const parsed = new URL(request.url);
  parsed.username = parsed.password = parsed.hash = "";
  return { ok: { target_uri: parsed.href, authority: parsed.host } };
}

await serve({
  ...BUILDING_BLOCK,
  name: "node-url",
  version: process.versions.node,
  ops: { url },
  rejection: (error) => isInvalidUrl(error) && {},
});
