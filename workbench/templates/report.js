// The address holds the filters, and the page is always drawn from the address.

const FACETS = ["part", "rule", "kind", "standing", "newness"];
/** How many behaviours a comparison lists before it is asked for more. */
const LISTED_AT_FIRST = 10;
/** What every entry says, and so what a search passes over. */
const UNSEARCHED = ".command, .more > summary, .rank, .whose, dt";

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
const all = (selector, root = document) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
/** @type {(selector: string, root?: ParentNode) => HTMLElement} */
const one = (selector, root = document) => /** @type {HTMLElement} */ (root.querySelector(selector));
/** @type {(element: HTMLElement) => boolean} */
const isShown = (element) => !element.hidden;
/** @type {(words: string | undefined, word: string | number) => boolean} */
const lists = (words, word) => (words ?? "").split(" ").includes(String(word));

const form = /** @type {HTMLFormElement} */ (one("#filters"));
const fields = /** @type {HTMLInputElement[]} */ (all("[name]", form));
/** @type {(name: string) => HTMLSelectElement} */
const field = (name) => /** @type {HTMLSelectElement} */ (form.elements.namedItem(name));
const peers = all("section.peer");
const articlesOf = peers.map((peer) => all("article", peer));
const headline = one("h1").textContent;
/** The filters that the page shows, as they stand in the address. @type {string | undefined} */
let drawn;

/** A whole word, in the singular or the plural. @param {string} word */
function patternOf(word) {
  const stems = [word, word.replace(/(?<=..[^s])s$/, ""), word.replace(/(?<=s|x|ch|sh)es$/, ""), word.replace(/ies$/, "y")];
  const forms = stems.flatMap((stem) => [stem, stem.replace(/(?<=s|x|ch|sh)$/, "e") + "s", stem.replace(/y$/, "ies")]);
  const escaped = forms.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const outsideWords = String.raw`(?:(?<![\p{L}\p{N}])|(?![\p{L}\p{N}]))`;
  return new RegExp(`${outsideWords}(?:${escaped.join("|")})${outsideWords}`, "giu");
}

/** For each pattern, where it stands in the elements. @param {RegExp[]} patterns @param {HTMLElement[]} roots */
function matches(patterns, roots) {
  const found = patterns.map(() => /** @type {Range[]} */ ([]));
  for (const root of patterns.length > 0 ? roots : []) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.parentElement?.closest(UNSEARCHED)) continue;
      for (const [at, pattern] of patterns.entries()) {
        for (const { 0: text, index } of (node.textContent ?? "").matchAll(pattern)) {
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + text.length);
          found[at].push(range);
        }
      }
    }
  }
  return found;
}

/** Hides the findings that the filters leave out, and the article if that is all. @param {HTMLElement} article @param {RegExp[]} patterns */
function filterArticle(article, patterns) {
  const [context, findings] = [matches(patterns, all("h3, .about", article)), all(".finding", article)];
  for (const finding of findings) {
    const hasFacets = FACETS.every((name) => !field(name).value || lists(finding.dataset[name], field(name).value));
    finding.hidden = !hasFacets || matches(patterns, [finding]).some((own, at) => own.length + context[at].length === 0);
  }
  article.hidden = !findings.some(isShown);
  for (const more of all(".more", article)) {
    const count = findings.slice(1).filter(isShown).length;
    one("summary span", more).textContent = String(count);
    more.hidden = count === 0;
    more.toggleAttribute("open", findings[0].hidden);
  }
}

/** Puts matches in titles first. @param {HTMLElement[]} articles @param {RegExp[]} patterns */
function byTitle(articles, patterns) {
  const inTitle = new Map(articles.map((article) => [article, matches(patterns, [one(".title", article)]).filter((own) => own.length > 0).length]));
  return [...articles].sort((first, second) => Number(inTitle.get(second)) - Number(inTitle.get(first)));
}

/** @param {number[]} chosen @param {RegExp[]} patterns @param {boolean} isFiltered @returns {HTMLElement[]} Those of the chosen peers. */
function drawBehaviours(chosen, patterns, isFiltered) {
  const isAlone = chosen.length === 1;
  const own = (chosen.length === 0 ? articlesOf : chosen.map((number) => articlesOf[number])).flat();
  peers.forEach((peer, number) => {
    if (articlesOf[number].some((article) => article.parentElement !== peer)) peer.append(...articlesOf[number]);
    peer.hidden = isFiltered || (chosen.length > 0 && !(isAlone && chosen[0] === number));
    for (const part of all(".alone, .name", peer)) part.hidden = part.matches(".alone") !== isAlone;
  });
  for (const article of own) {
    filterArticle(article, patterns);
    one("details", article).toggleAttribute("open", isAlone && !isFiltered && article.matches(".in-front"));
  }
  if (isFiltered && chosen.length < 2) one("#found").append(...byTitle(own.filter(isShown), patterns));
  return own;
}

function drawGrids() {
  for (const cell of all("a.cell")) cell.hidden = one(cell.getAttribute("href") ?? "").hidden;
  for (const part of all("#grids, .grid, .grid tbody tr")) part.hidden = !all(".cell", part).some(isShown);
  for (const grid of all(".grid")) {
    const used = new Set(all(".cell", grid).filter(isShown).map((cell) => cell.parentElement?.dataset.column));
    for (const cell of all("[data-column]", grid)) cell.hidden = !used.has(cell.dataset.column);
  }
}

/** @param {number[]} pair @param {RegExp[]} patterns @returns {HTMLElement[]} The behaviours that set the two apart. */
function drawComparison(pair, patterns) {
  const data = /** @type {HTMLDataElement} */ (one(`#pair-${Math.min(...pair)}-${Math.max(...pair)}`));
  const words = data.value.split(" ").filter(Boolean).map((word) => word.split(":"));
  const cases = new Map(words.map(([id, count]) => [one(`#${id}`), Number(count)]));
  const items = byTitle([...cases.keys()].filter(isShown), patterns).map((article) => {
    const [item, link, count] = [document.createElement("li"), document.createElement("a"), cases.get(article) ?? 0];
    const [whose, badge] = [one(".whose", article), one(".badges .tag", article)].map((part) => part.cloneNode(true));
    link.href = `?${new URLSearchParams({ peer: whose.textContent ?? "" })}#${article.id}`;
    link.append(one(".title", article).cloneNode(true));
    item.append(whose, " ", link, " ", badge, count > 0 ? ` ${count.toLocaleString("en")} ${count === 1 ? "case" : "cases"}` : "");
    return item;
  });
  const [front, rest] = all("#comparison ol");
  front.replaceChildren(...items.slice(0, LISTED_AT_FIRST));
  rest.replaceChildren(...items.slice(LISTED_AT_FIRST));
  rest.setAttribute("start", String(LISTED_AT_FIRST + 1));
  one("#comparison summary").textContent = `${rest.childElementCount} more`;
  one("#comparison details").hidden = rest.childElementCount === 0;
  one("h1").textContent = data.textContent;
  return [...cases.keys()];
}

function draw() {
  drawn = location.search;
  const query = new URLSearchParams(drawn);
  for (const input of fields) {
    const value = query.get(input.name) ?? "";
    if (input.value !== value) input.value = value;
    // A choice that this report lacks is no choice.
    if (input.value === "") input.value = "";
  }
  const selected = ["peer", "versus"].map((name) => field(name).selectedIndex - 1);
  const chosen = peers.length === 1 ? [0] : [...new Set(selected)].filter((number) => number >= 0);
  const isFiltered = ["search", ...FACETS].some((name) => field(name).value.trim() !== "");
  const patterns = field("search").value.toLowerCase().split(" ").filter(Boolean).map(patternOf);
  one("h1").textContent = chosen.length === 1 ? (peers[chosen[0]].dataset.verdict ?? "") : headline;
  const own = drawBehaviours(chosen, patterns, isFiltered);
  const listed = chosen.length === 2 ? drawComparison(chosen, patterns) : own;
  const count = listed.filter(isShown).length;
  one("#shown").textContent = `${count} of ${listed.length} ${listed.length === 1 ? "behaviour" : "behaviours"}`;
  one("#no-match").hidden = !isFiltered || count > 0;
  one("#comparison").hidden = chosen.length < 2 || count === 0;
  drawGrids();
  for (const part of all("#grids")) part.hidden ||= chosen.length > 0;
  for (const part of all(".overview")) part.hidden = isFiltered || (peers.length > 1 && chosen.length > 0);
  for (const table of all("#interop")) one(chosen.length === 1 ? "#behaviours" : "#found").after(table);
  const more = one("#more-filters");
  if (fields.some((input) => input.value && more.contains(input))) more.toggleAttribute("open", true);
  const marks = new Highlight();
  for (const range of matches(patterns, all("#found, #comparison ol")).flat()) marks.add(range);
  CSS.highlights.set("search", marks);
}

/** Puts the form into the address. Typing on in the search box adds no step for Back. */
function remember() {
  const address = new URL(location.href);
  const isTypingOn = address.searchParams.has("search") && field("search").value !== address.searchParams.get("search");
  for (const { name, value } of fields) {
    if (value === "") address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  if (address.search === location.search) return;
  address.hash = "";
  history[isTypingOn && field("search").value ? "replaceState" : "pushState"](null, "", address);
  draw();
}

/** A link into the page works whatever the filters hide. */
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    const address = new URL(location.href);
    for (const { name } of fields) address.searchParams.delete(name);
    history.replaceState(null, "", address);
    draw();
  }
  if (target.matches("article")) one("details", target).toggleAttribute("open", true);
  for (const details of all("details")) if (details.contains(target)) details.toggleAttribute("open", true);
  target.scrollIntoView();
  target.focus({ preventScroll: true });
}

/** @param {HTMLElement} button */
async function copyCommand(button) {
  const command = one("pre", button.parentElement ?? document);
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // Over plain HTTP there is no clipboard to write to.
    command.closest("details")?.toggleAttribute("open", true);
    getSelection()?.selectAllChildren(command);
    button.textContent = "Selected";
  }
  button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
}

/** Says when a table is cut off, and keeps focus clear of its sticky edges. @param {HTMLElement} box */
function watchTable(box) {
  const hint = Object.assign(document.createElement("p"), { className: "quiet hint", textContent: "Scroll sideways for more columns →" });
  box.before(hint);
  const observer = new ResizeObserver(() => (hint.hidden = box.scrollWidth <= box.clientWidth));
  for (const part of [box, one("table", box)]) observer.observe(part);
  box.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLAnchorElement) || !target.matches(":focus-visible")) return;
    const corner = one("thead th", box);
    const isSticky = !target.closest("th");
    box.style.scrollPadding = `${corner.offsetHeight + 8}px 8px 8px ${isSticky ? corner.offsetWidth + 8 : 8}px`;
    target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

form.addEventListener("input", remember);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  for (const input of fields) input.value = "";
  remember();
});
for (const link of all("[data-choose]")) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const select = field(link.dataset.choose ?? "");
    select.value = link.dataset.value ?? "";
    remember();
    scrollTo(0, 0);
    select.focus();
  });
}
for (const button of all(".command button")) button.addEventListener("click", () => copyCommand(button));
for (const part of all(".scripted")) part.hidden = false;
all(".scroll").forEach(watchTable);
addEventListener("popstate", () => {
  if (location.search !== drawn) draw();
  revealTarget();
});
draw();
revealTarget();
