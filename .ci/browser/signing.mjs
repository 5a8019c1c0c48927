// Checks on an `interop` report of real signing libraries, all at a phone's width.
import assert from "node:assert/strict";
import { PHONE, compare, filter, plain, shown } from "./reader.mjs";

/** @import { Checks } from "./reader.mjs" */
/** @typedef {{ peer: string, title: string, harmful?: boolean, ordinary: { failed: number } }} Behaviour */

const [FIRST, SECOND] = ["http-message-signatures-npm", "ltonetwork"];
const PORT_TWICE = /port twice/;

/** @type {Checks} */
const ON_A_PHONE = {
  async "each peer's checklist and top three are on the first screen"(page, saved) {
    const { peers, behaviours, checks } = saved("signing");
    for (const { name } of peers) {
      await filter(page, "peer").selectOption(name);
      const titles = /** @type {Behaviour[]} */ (behaviours).filter(({ peer }) => peer === name).map(({ title }) => plain(title));
      const top = await shown(page, ".peer .leading a").allInnerTexts();
      assert.equal(top.length, 3);
      assert.ok(top.every((title) => titles.includes(plain(title))), name);
      const summary = await shown(page, ".checks summary").innerText();
      for (const { peer, id, result } of checks) assert.ok(peer !== name || result !== "failed" || summary.includes(id), id);
      for (const part of [".checks", ".peer .leading"]) {
        const bottom = await shown(page, part).evaluate((it) => it.getBoundingClientRect().bottom + scrollY);
        assert.ok(bottom <= PHONE.height, `${part} of ${name} ends at ${bottom}`);
      }
      assert.equal(await shown(page, ".warning").count(), 0);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} fits`);
    }
  },

  async "only what is harmful or breaks ordinary requests is open"(page, saved) {
    await filter(page, "peer").selectOption(SECOND);
    const own = /** @type {Behaviour[]} */ (saved("signing").behaviours).filter(({ peer }) => peer === SECOND);
    const open = await shown(page, "article > details").evaluateAll((all) => all.map((it) => it.hasAttribute("open")));
    assert.deepEqual(open, own.map(({ harmful, ordinary }) => harmful === true || ordinary.failed > 0));
    assert.equal(new Set(open).size, 2);
  },

  async "two signing libraries compare in a short list, whose links lead to the behaviours and back"(page) {
    assert.ok((await compare(page, FIRST, SECOND)) > 0);
    const links = shown(page, "#comparison li a");
    assert.ok((await links.count()) <= 10);
    assert.equal(await shown(page, "article").count(), 0);
    await links.filter({ hasText: PORT_TWICE }).click();
    assert.match(await page.locator("article:target > details[open] h3").innerText(), PORT_TWICE);
    await page.goBack();
    await links.filter({ hasText: PORT_TWICE }).waitFor();
  },

  async "a filter that matches nothing says that, and nothing about the peers"(page) {
    await compare(page, FIRST, SECOND);
    const verdict = await page.locator("h1").innerText();
    await filter(page, "search").fill("zebra");
    assert.equal(await page.locator("h1").innerText(), verdict);
    assert.deepEqual(await shown(page, "#no-match, #comparison").allInnerTexts(), ["No behaviour matches these filters."]);
  },

  async "a part of a message lists what is about it"(page) {
    const all = await shown(page, "article").count();
    await filter(page, "part").selectOption("port");
    const titles = await shown(page, "article .title").allInnerTexts();
    assert.ok(titles.some((title) => PORT_TWICE.test(title)) && titles.length < all / 3, `${titles}`);
    await filter(page, "part").selectOption("query");
    assert.equal(await shown(page, "article .title").filter({ hasText: PORT_TWICE }).count(), 0);
  },

  async "search takes whole words and their plurals, puts titles first, marks, and keeps the table"(page) {
    /** @type {(words: string) => Promise<string[]>} */
    const search = (words) => filter(page, "search").fill(words).then(() => shown(page, "article .title").allInnerTexts());
    assert.deepEqual([await search("ort"), await search("por")], [[], []]);
    assert.deepEqual(await search("queries"), await search("query"));
    const titles = await search("ports");
    const inTitle = titles.map((title) => /\bports?\b/i.test(title));
    assert.deepEqual([inTitle[0], inTitle.at(-1), inTitle.lastIndexOf(true) + 1], [true, false, inTitle.indexOf(false)]);
    assert.deepEqual(await search("port"), titles);
    const marked = await page.evaluate(() => [...(CSS.highlights.get("search") ?? [])].map(String));
    assert.ok(marked.length >= titles.length && marked.every((word) => /^ports?$/i.test(word)), `${marked}`);
    assert.equal(await page.locator("#interop table").isVisible(), true);
  },

  async "the table keeps its row labels, and a cell leads to its reasons and on to a behaviour"(page) {
    const row = page.locator("#interop tbody tr").filter({ hasText: SECOND });
    const { x } = (await row.locator("th").boundingBox()) ?? {};
    assert.ok(await page.locator("#interop .scroll").evaluate((box) => (box.scrollBy(1000, 0), box.scrollLeft > 0)));
    assert.equal((await row.locator("th").boundingBox())?.x, x);
    assert.equal(await row.locator("a").last().innerText(), "100%");
    await row.locator("a").nth(1).press("Enter");
    await shown(page, ".pairing").getByRole("link", { name: PORT_TWICE }).click();
    assert.match(await page.locator("article:target h3").innerText(), PORT_TWICE);
  },

  async "backticks are shown as code"(page) {
    await filter(page, "peer").selectOption(SECOND);
    await shown(page, ".warnings summary").click();
    assert.match(await shown(page, ".warning code").first().innerText(), /^(sign|verify)$/);
    assert.deepEqual(await page.locator("h3, .warning, .about > p, .checks td").filter({ hasText: /[ (]`\w/ }).allTextContents(), []);
  },
};

/** @type {Checks} */
export const CHECKS = {};
for (const [name, check] of Object.entries(ON_A_PHONE)) {
  CHECKS[name] = (page, saved) => page.setViewportSize(PHONE).then(() => check(page, saved));
}
