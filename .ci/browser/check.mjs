// Opens a report in headless Chromium and uses it. The report must hold the hostile peer and `url`.
// Usage: node check.mjs CHROMIUM REPORT
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const [executablePath, report] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  // Without the page's own policy, only escaping stands between hostile text and the browser.
  const page = await browser.newPage({ bypassCSP: true, offline: true });
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(pathToFileURL(report).href);

  const shown = (selector = "") => page.locator(`article${selector}:visible`).count();
  const all = await shown();
  await page.getByLabel("Kind").selectOption("collision");
  assert.ok((await shown()) > 0 && (await shown()) < all, "the filter hides some findings");
  assert.equal(await shown("[data-kind=collision]"), await shown());

  await page.locator(".grid tr", { hasText: "backslash-in-path" }).locator("a.cell:visible").press("Enter");
  const finding = page.locator("article:target");
  assert.match(await finding.innerText(), /backslash-in-path in peer url[^]*Partner[^]*sigdiff explain/);
  assert.equal(Math.abs((await finding.boundingBox()).y) < 100, true, "the finding is in view");

  await page.getByLabel("Kind").selectOption("crash");
  assert.match(await page.locator("article:visible").first().innerText(), /<img src=x onerror[^]*⟨U\+202E⟩/);
  assert.match(await page.title(), /^sigdiff: /);
  assert.deepEqual([await page.locator("img").count(), await page.locator("script").count(), trouble], [0, 1, []]);

  await page.setViewportSize({ width: 360, height: 740 });
  assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it fits a phone");
  console.log("The report works in Chromium, and hostile text ran nothing.");
} finally {
  await browser.close();
}
