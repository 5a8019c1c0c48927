// Interledger's http-signature-utils, for Open Payments.

import * as library from "@interledger/http-signature-utils";
import * as peer from "../node/index.mjs";

const MADE_FOR_A_BODY = ["content-digest", "content-length", "content-type"];

await peer.serve({
  name: "interledger",
  version: peer.installedVersion("@interledger/http-signature-utils"),
  requires: { components: ["@method", "@target-uri"] },
  profiles: ["open-payments", "rfc9421"],
  choosesComponents: true,
  sign({ message, key }) {
    try {
      if (message.body) JSON.parse(message.body);
    } catch {
      throw new peer.Skip("the API takes only JSON bodies");
    }
    const headers = peer.joinedHeaders(message.headers, message.body ? MADE_FOR_A_BODY : []);
    const request = { ...message, headers };
    return library.createHeaders({ request, privateKey: peer.keyObject(key), keyId: key.id });
  },
  async verify({ message, key }) {
    const request = { ...message, headers: peer.joinedHeaders(message.headers) };
    if (!library.validateSignatureHeaders(request)) return false;
    return library.validateSignature(peer.joseKey(key), request);
  },
  rejection: peer.isPlainError,
});
