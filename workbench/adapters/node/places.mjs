// The blocks of some packages that a request runs, for `sigdiff fuzz --cover`. V8 counts them.

import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { pathToFileURL } from "node:url";

const session = new Session();
session.connect();
await session.post("Profiler.enable");
await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

/**
 * V8 names a block only when its count differs from that of the block around it. So the starts of
 * all blocks that it has ever named are kept, for each function.
 * @type {Map<number, Set<number>>}
 */
const blockStarts = new Map();
/** @type {Map<string, number | undefined>} */
const fileNumbers = new Map();

/**
 * One number for each block that has run since the last call.
 * @param {string[]} packages Names under `node_modules`, or the paths of folders or files. One that
 *   is not there is left out, since it may be another peer's.
 */
export async function reached(packages) {
  const { result } = await session.post("Profiler.takePreciseCoverage");
  const places = [];
  for (const { url, functions } of result) {
    if (!fileNumbers.has(url)) fileNumbers.set(url, fileNumber(url, packages));
    const file = fileNumbers.get(url);
    if (file === undefined) continue;
    for (const { ranges } of functions) {
      const starts = blockStarts.get(file + ranges[0].startOffset) ?? new Set();
      blockStarts.set(file + ranges[0].startOffset, starts);
      for (const { startOffset } of ranges) starts.add(startOffset);
      for (const start of starts) {
        // A range comes after those around it.
        const around = ranges.filter((it) => it.startOffset <= start && start < it.endOffset);
        if (around.at(-1)?.count) places.push(file + start);
      }
    }
  }
  return places;
}

/**
 * The same on every machine, with room for an offset to be added.
 * @param {string} url
 * @param {string[]} packages
 */
function fileNumber(url, packages) {
  for (const name of packages) {
    const own = existsSync(name) ? pathToFileURL(realpathSync(name)).href : undefined;
    const isOwn = own !== undefined && `${url}/`.startsWith(`${own}/`);
    const inside = isOwn ? url.slice(own.length) : url.split(`/node_modules/${name}/`)[1];
    if (inside === undefined) continue;
    return createHash("sha256").update(`${name}/${inside}`).digest().readUIntBE(0, 3) * 2 ** 28;
  }
  return undefined;
}
