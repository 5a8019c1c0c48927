// Node's `url.domainToASCII`, which sees only a host name.

import { domainToASCII } from "node:url";
import { BUILDING_BLOCK, serve } from "./protocol.mjs";

// The authority is a name alone, and nothing else in the URL can get it rejected.
const NAME_IN_PLAIN_URL = /^https?:\/\/([^/?#@:[\]\\]+)(?:[/?][\w/?=&.~-]*)?$/;

/** @param {import("./protocol.mjs").UrlCase} request */
function url(request) {
  const name = NAME_IN_PLAIN_URL.exec(request.url)?.[1];
  if (!name) return { skip: "not a host name alone in a plain URL" };
  const authority = domainToASCII(name);
  return authority ? { ok: { authority } } : { reject: "invalid domain" };
}

await serve({
  ...BUILDING_BLOCK,
  name: "node-domain-to-ascii",
  version: process.versions.node,
  ops: { url },
});
