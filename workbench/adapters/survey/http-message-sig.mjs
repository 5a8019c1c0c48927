// Cloudflare's http-message-sig, which leaves the cryptography to its caller.

import { component, createSignature, isSignatureError, verifySignature } from "http-message-sig";
import * as peer from "../node/index.mjs";

/** @type {(message: peer.VerifyCase["message"], request?: peer.HttpRequest) => any} */
function shape(message, request) {
  const { method, url: targetUri, status } = message;
  const [fields, trailers] = [message.headers, message.trailers].map((lines) =>
    lines?.map(([name, value]) => ({ name, value })),
  );
  const isRequest = status === undefined;
  const requestTarget = isRequest ? peer.requestTarget(message) : undefined;
  if (isRequest) return { kind: "request", method, targetUri, requestTarget, fields, trailers };
  return { kind: "response", status, request: request && shape(request), fields, trailers };
}

await peer.serve({
  name: "http-message-sig",
  version: peer.installedVersion("http-message-sig"),
  algorithms: peer.ALGORITHMS,
  takes: ["responses", "trailers", "targets", "labels"],
  async sign({ message, request, components, params, key, label }) {
    const { signature, signatureInput } = await createSignature(shape(message, request), {
      label,
      components: components.map(({ name, params }) => component(name, params)),
      parameters: params,
      signer: { algorithm: key.alg, sign: (base) => peer.signBytes(key, base) },
    });
    return { "Signature-Input": signatureInput, Signature: signature };
  },
  async verify({ message, request, key, label }) {
    const demands = { requiredComponents: [], requiredParameters: [], maxAge: 300 };
    const policy = { algorithms: [key.alg], ...demands };
    const verifier = { algorithm: key.alg, verify: peer.verifyBytes.bind(null, key) };
    const options = { label, policy, resolveVerifier: () => verifier };
    return Boolean(await verifySignature(shape(message, request), options));
  },
  rejection: isSignatureError,
});
