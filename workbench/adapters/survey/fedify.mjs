// Fedify. A keyid is a URL, which a cache answers here; the loaders refuse to fetch.

import { importJwk, signRequest, verifyRequest } from "@fedify/fedify/sig";
import { CryptographicKey } from "@fedify/vocab";
import { importSpki } from "@fedify/vocab-runtime";
import * as peer from "../node/index.mjs";

const [spec, keyid] = /** @type {const} */ (["rfc9421", "https://sigdiff.example/key"]);
const refuse = () => Promise.reject(new Error("nothing is fetched"));

await peer.serve({
  name: "fedify",
  version: peer.installedVersion("@fedify/fedify"),
  profiles: ["activitypub", "rfc9421"],
  algorithms: ["rsa-v1_5-sha256", "ed25519"],
  requires: { params: { created: true, keyid } },
  async sign({ message, components, params, key, label }) {
    if (key.alg === "ed25519") throw new peer.Skip("it signs only with RSA");
    const request = peer.fetchRequest(message);
    // It covers the digest by itself, wherever a body may be.
    const covered = components
      .filter(({ name }) => name !== "content-digest" || ["GET", "HEAD"].includes(message.method))
      .map(({ name, params = {} }) => ({ value: name, params }));
    const { nonce, tag } = peer.withDates(params);
    const rfc9421 = { label, components: covered, nonce, tag };
    const secret = await importJwk(peer.joseKey(key), "private");
    return (await signRequest(request, secret, new URL(keyid), { spec, rfc9421 })).headers;
  },
  async verify({ message, key }) {
    const publicKey = await importSpki(key.pem);
    const get = async (/** @type {URL} */ id) => new CryptographicKey({ id, publicKey });
    const keys = {
      keyCache: { get, async set() {} },
      documentLoader: refuse,
      contextLoader: refuse,
    };
    return (await verifyRequest(peer.fetchRequest(message), { spec, ...keys })) !== null;
  },
  rejection: (error) => error.message.startsWith("Failed to create signature base"),
});
