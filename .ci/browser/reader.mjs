// What a reader does with a report, and sees of it.

/** @import { Locator, Page } from "playwright-core" */
/** Checks by name. `saved` reads results that lie beside the report. @typedef {Record<string, (page: Page, saved: (name: string) => any) => Promise<void>>} Checks */

export const PHONE = { width: 360, height: 740 };

/** @type {(page: Page, name: string) => Locator} */
export const filter = (page, name) => page.locator(`#filters [name=${name}]`);

/** @type {(page: Page, selector: string) => Locator} */
export const shown = (page, selector) => page.locator(selector).filter({ visible: true });

/** A title as the page shows it. @type {(title: string) => string} */
export const plain = (title) => title.replaceAll("`", "");

/** @param {Page} page @param {string} first @param {string} second @returns {Promise<number>} The cases on which they differ. */
export async function compare(page, first, second) {
  await filter(page, "peer").selectOption(first);
  await filter(page, "versus").selectOption(second);
  const [, count] = / differ on ([\d,]+) of /.exec(await page.locator("h1").innerText()) ?? [];
  return Number(count.replaceAll(",", ""));
}
