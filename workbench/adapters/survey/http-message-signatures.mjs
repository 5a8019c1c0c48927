// npm's http-message-signatures.

import * as library from "http-message-signatures";
import * as peer from "../node/index.mjs";

/** @type {(message: peer.HttpRequest) => any} */
const shape = (message) => ({ ...message, headers: peer.distinctHeaders(message.headers) });

/** @param {peer.VerifyCase} asked */
function messages(asked) {
  const flags = (/** @type {string} */ type) => (type === "dictionary" ? ["sf"] : ["sf", "key"]);
  const untold = Object.values(asked.field_types ?? {}).flatMap(flags);
  if (untold.some((it) => peer.usesFlag(asked, it))) throw new peer.Skip("no API for field types");
  return /** @type {const} */ ([shape(asked.message), asked.request && shape(asked.request)]);
}

await peer.serve({
  name: "http-message-signatures-npm",
  version: peer.installedVersion("http-message-signatures"),
  algorithms: peer.ALGORITHMS,
  takes: ["responses"],
  async sign(asked) {
    const { key, components, params, label } = asked;
    const config = {
      key: library.createSigner(peer.keyObject(key), key.alg, key.id),
      name: label,
      fields: components.map(peer.componentId),
      params: Object.keys(params),
      paramValues: peer.withDates(params),
    };
    return (await library.httpbis.signMessage(config, ...messages(asked))).headers;
  },
  async verify(asked) {
    const { alg } = asked.key;
    const key = { algs: [alg], verify: library.createVerifier(peer.keyObject(asked.key), alg) };
    const config = { keyLookup: async () => key, maxAge: 300 };
    return (await library.httpbis.verifyMessage(config, ...messages(asked))) === true;
  },
  rejection: (error) => error instanceof library.VerificationError || peer.isPlainError(error),
});
