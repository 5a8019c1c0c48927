// A sigdiff peer. Edit `compute`, then run:  sigdiff diff --peer-cmd 'node peer.mjs'
// Standard output carries the protocol, so log with console.error.

const hello = {
  sigdiff: 1,
  name: "my-sdk",
  version: "0.1.0",
  ops: ["url"],
  profiles: ["adcp-3.0"],
  roles: ["signer"],
};

/** @param {Record<string, any>} request */
async function compute(request) {
  if (request.op === "url") {
    // CALL YOUR CODE HERE, in place of Node's URL parser.
    const url = new URL(request.url);
    url.username = url.password = url.hash = "";
    return { ok: { target_uri: url.href, authority: url.host } };
  }
  // To test more, add the operation to `hello.ops` and answer it:
  //   "token": { ok: { hex: Buffer.from(decode(request.token)).toString("hex") } }
  //   "base":  { ok: { base: signatureBase(request.message, request.signature_params) } }
  // A message is { method, url, headers: [[name, value], ...] }, or has a status instead.
  return { skip: "not implemented" };
}

/**
 * Whether your code throws this on purpose, to refuse an input. Anything else is a crash.
 * @param {unknown} error
 */
function isRejection(error) {
  return error instanceof Error && "code" in error && error.code === "ERR_INVALID_URL";
}

/** @param {Record<string, any>} request */
async function answer(request) {
  try {
    return await compute(request);
  } catch (error) {
    // The round trip replaces half a surrogate pair, which is not valid in the protocol.
    const why = Buffer.from(String(error)).toString();
    return isRejection(error) ? { reject: why } : { crash: why, trace: Object(error).stack };
  }
}

console.log(JSON.stringify(hello));
// Not readline, which may also end a line at U+2028.
let unfinished = "";
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = (unfinished + chunk).split("\n");
  unfinished = lines.pop() ?? "";
  for (const line of lines) {
    const request = JSON.parse(line);
    console.log(JSON.stringify({ id: request.id, ...(await answer(request)) }));
  }
}
