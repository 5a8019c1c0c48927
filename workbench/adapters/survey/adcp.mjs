// The official AdCP SDK for TypeScript. Arguments: the package or its alias, and its profiles.

import * as peer from "../node/index.mjs";

const [packageName, ...profiles] = process.argv.slice(2);
const sdk = await import(`${packageName}/signing`);
const replayStore = new sdk.InMemoryReplayStore({ maxEntriesPerKeyid: Infinity });

await peer.serve({
  name: `adcp-sdk-${parseInt(peer.installedVersion(packageName))}`,
  version: peer.installedVersion(packageName),
  profiles,
  algorithms: ["ed25519", "ecdsa-p256-sha256"],
  sign({ profile, message, components, key }) {
    const is32 = profile === "adcp-3.2";
    const digest = is32 || components.some(({ name }) => name === "content-digest");
    const headers = peer.joinedHeaders(message.headers, digest ? ["content-digest"] : []);
    const signer = { keyid: key.id, alg: key.alg, privateKey: peer.joseKey(key) };
    const options = {
      coverContentDigest: digest,
      ...(is32 && { binaryEncoding: "rfc8941-base64" }),
    };
    return sdk.signRequest({ ...message, headers }, signer, options).headers;
  },
  async verify({ profile, message, key }) {
    const digest = profile === "adcp-3.2" ? "required" : "either";
    const options = {
      adcpVersion: profile.replace("adcp-", ""),
      capability: { supported: true, covers_content_digest: digest, required_for: [] },
      jwks: { resolve: async (/** @type {string} */ kid) => ({ ...peer.joseKey(key), kid }) },
      replayStore,
      revocationStore: new sdk.InMemoryRevocationStore(),
    };
    const request = { ...message, headers: peer.joinedHeaders(message.headers) };
    return (await sdk.verifyRequestSignature(request, options)).status === "verified";
  },
  rejection: (/** @type {any} */ error) =>
    error instanceof sdk.RequestSignatureError ? { code: error.code } : peer.isInvalidUrl(error),
});
