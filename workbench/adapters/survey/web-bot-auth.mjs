// Cloudflare's web-bot-auth. Its keyid is the key's thumbprint, and its nonce has 64 bytes.

import { signatureHeaders, verify } from "web-bot-auth";
import { signerFromJWK, verifierFromJWK } from "web-bot-auth/crypto";
import * as peer from "../node/index.mjs";

await peer.serve({
  name: "web-bot-auth",
  version: peer.installedVersion("web-bot-auth"),
  profiles: ["web-bot-auth", "rfc9421"],
  algorithms: ["ed25519", "rsa-pss-sha512"],
  requires: {
    components: ["@authority"],
    params: { created: true, expires: true, keyid: true, tag: "web-bot-auth" },
  },
  async sign({ message, components, params, key, label }) {
    const { created = new Date(), expires = new Date(+created + 300_000) } = peer.withDates(params);
    const covered = components.map(({ name, params }) =>
      params ? { name, parameters: new Map(Object.entries(/** @type {{}} */ (params))) } : name,
    );
    const signer = await signerFromJWK(peer.joseKey(key));
    const options = { created, expires, components: covered, key: label };
    return signatureHeaders(peer.fetchRequest(message), signer, options);
  },
  async verify({ message, key }) {
    await verify(peer.fetchRequest(message), await verifierFromJWK(peer.joseKey(key)));
    return true;
  },
  rejection: peer.isPlainError,
});
