// Checks on a report of the hostile peer, `url`, `ada-url` and `fluent-uri`.
import assert from "node:assert/strict";
import { PHONE, compare, filter, shown } from "./reader.mjs";

/** @import { Page } from "playwright-core" */
/** @import { Checks } from "./reader.mjs" */

/** What a reader sees of the filters and their effect. @param {Page} page */
async function view(page) {
  const values = await Promise.all(["peer", "search", "rule"].map((name) => filter(page, name).inputValue()));
  return [...values, await page.locator("h1").innerText(), await shown(page, "article").count()];
}

/** @type {Checks} */
export const CHECKS = {
  async "a chosen peer has its verdict, and its behaviours in order with reasons"(page) {
    const link = page.locator("#peers").getByRole("link", { name: "url", exact: true });
    await link.press("Enter");
    const count = await shown(page, "article").count();
    assert.match(await page.locator("h1").innerText(), new RegExp(`^url .* in ${count} behaviours`));
    assert.equal(await page.locator("#shown").innerText(), `${count} of ${count} behaviours`);
    const texts = await shown(page, "article").allTextContents();
    texts.forEach((text, place) => assert.match(text.trim(), new RegExp(`^${place + 1}\\. [^]*\\nIt `)));
    assert.equal(await shown(page, "#peers, .grid").count(), 0);
  },

  async "filters survive a reload, Back and Forward"(page) {
    const views = [await view(page)];
    const steps = [
      () => filter(page, "peer").selectOption("url"),
      () => page.getByText("More filters").click().then(() => filter(page, "rule").selectOption("url-characters")),
      () => filter(page, "search").pressSequentially("absent zebra"),
    ];
    for (const step of steps) {
      await step();
      views.push(await view(page));
    }
    const counts = views.map((seen) => Number(seen.at(-1)));
    assert.ok(counts.every((count, at) => at === 0 || count < counts[at - 1]), `each filter hides more: ${counts}`);
    await page.reload();
    assert.deepEqual(await view(page), views[3]);
    for (const expected of views.slice(0, 3).reverse()) {
      await page.goBack();
      assert.deepEqual(await view(page), expected);
    }
    await page.goForward();
    assert.deepEqual(await view(page), views[1]);
    await page.getByRole("button", { name: "Clear" }).press("Enter");
    assert.deepEqual(await view(page), views[0]);
  },

  async "a cell leads to its finding, whose command is copied by keyboard, and Back returns"(page) {
    await filter(page, "search").fill("backslash");
    const before = await view(page);
    await shown(page, "a.cell[href^='#f-url-backslash-in-path-url']").first().press("Enter");
    const finding = page.locator(".finding:target");
    assert.match(await finding.innerText(), /backslash-in-path[^]*expected[^]*sigdiff explain/);
    assert.match((await finding.getByRole("link", { name: /^RFC/ }).first().getAttribute("href")) ?? "", /^https:.*rfc3986#/);
    const copy = finding.getByRole("button");
    for (let tabs = 0; !(await copy.evaluate((button) => button === document.activeElement)); tabs++) {
      assert.ok(tabs < 8, "Tab reaches the button from the finding");
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await finding.getByText("Copied").waitFor();
    assert.equal(await page.evaluate("navigator.clipboard.readText()"), await finding.locator(".command pre").textContent());
    await page.goBack();
    assert.deepEqual(await view(page), before);
  },

  async "a link shows its finding whatever the filters hide"(page) {
    const id = await page.locator(".more .finding, .finding").last().getAttribute("id");
    await page.goto(`${page.url()}?search=no+such+text&peer=absent#${id}`);
    assert.equal(await page.locator(`#${id}`).isVisible(), true);
  },

  async "“Compare with” agrees with --between"(page, saved) {
    const between = saved("between");
    assert.equal(await compare(page, "url", "fluent-uri"), between.gate.new);
    const links = await page.locator("#comparison li a").evaluateAll((all) => all.map((link) => link.getAttribute("href") ?? ""));
    const listed = page.locator(links.map((href) => `#${href.split("#")[1]} h4 a`).join(", "));
    const traits = new Set((await listed.allTextContents()).flatMap((cause) => cause.split("+")));
    const causes = /** @type {{ cause: string | null }[]} */ (between.findings).flatMap(({ cause }) => cause ?? []);
    assert.ok(causes.length > 10);
    assert.deepEqual(causes.filter((cause) => !cause.split("+").some((name) => traits.has(name))), [], "causes that the list misses");
    assert.ok((await compare(page, "url", "ada-url")) < between.gate.new, "two WHATWG parsers are closer");
  },

  async "what became of the recorded answers is shown"(page, saved) {
    assert.match(await page.locator("#gate").innerText(), new RegExp(`^Recorded answers: ${saved("parsers").gate.recorded.toLocaleString("en")} asked`));
  },

  async "focus never hides under the sticky header or column"(page) {
    await page.setViewportSize({ width: 700, height: 500 });
    await page.locator("a.cell").last().focus();
    for (let step = 0; step < 40; step++) {
      await page.keyboard.press("Shift+Tab");
      const isOnTop = await page.locator(":focus").evaluate((cell) => {
        const { left, top } = cell.getBoundingClientRect();
        return cell.contains(document.elementFromPoint(left + 3, top + 3));
      });
      assert.ok(isOnTop, `after ${step + 1} steps back`);
    }
  },

  async "it fits a phone, and a table that is cut off says so"(page) {
    await page.setViewportSize(PHONE);
    await page.locator(".grid .hint").first().waitFor();
    await filter(page, "peer").selectOption("url");
    const isCut = (/** @type {Element[]} */ parts) => parts.some((part) => part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight + 1);
    assert.equal(await shown(page, "body, .command pre").evaluateAll(isCut), false);
  },

  async "hostile text stays text"(page) {
    await page.getByText("More filters").click();
    await filter(page, "kind").selectOption("crash");
    await filter(page, "peer").selectOption({ index: (await filter(page, "peer").locator("option").allInnerTexts()).findIndex((name) => name.includes("<img")) });
    await page.reload();
    await shown(page, "article summary").first().click();
    assert.match(await shown(page, "article").first().innerText(), /<img src=x onerror[^]*⟨U\+202E⟩/);
    assert.match(await page.title(), /^sigdiff: /);
    assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 1]);
  },
};
