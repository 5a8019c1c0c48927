// Uses the reports that `run` made in headless Chromium.
// Usage: node check.mjs CHROMIUM FOLDER
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import * as parsers from "./parsers.mjs";
import * as signing from "./signing.mjs";

const [executablePath, folder] = process.argv.slice(2);
/** @type {(name: string) => any} */
const saved = (name) => JSON.parse(readFileSync(`${folder}/${name}.json`, "utf8"));

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  // Without the page's own policy, only escaping stands between hostile text and the browser.
  const context = await browser.newContext({ bypassCSP: true, offline: true, permissions: ["clipboard-read", "clipboard-write"] });
  for (const [report, { CHECKS }] of Object.entries({ parsers, signing })) {
    for (const [name, check] of Object.entries(CHECKS)) {
      const page = await context.newPage();
      /** @type {unknown[]} */
      const trouble = [];
      page.on("pageerror", (error) => trouble.push(error));
      page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
      try {
        await page.goto(pathToFileURL(`${folder}/${report}.html`).href);
        await check(page, saved);
        assert.deepEqual(trouble, []);
        console.log(`ok: ${name}`);
      } catch (error) {
        console.error(`FAILED: ${name}`, error, trouble);
        process.exitCode = 1;
      }
      await page.close();
    }
  }
} finally {
  await browser.close();
}
