"use strict";
const form = document.getElementById("filters");
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function applyFilters() {
  const wanted = [...new FormData(form)].filter(([, value]) => value !== "");
  for (const element of all("[data-kind]")) {
    element.hidden = wanted.some(([facet, value]) => element.dataset[facet] !== value);
  }
  const peer = form.elements.peer.value;
  for (const cell of all("[data-column]")) cell.hidden = peer !== "" && cell.dataset.column !== peer;
  for (const part of all(".grid, .grid tbody tr")) part.hidden = all(".cell", part).every((cell) => cell.hidden);
  const findings = all("article");
  const shown = findings.filter((finding) => !finding.hidden);
  document.getElementById("shown").textContent = `${shown.length} of ${findings.length} findings`;
}

// A link to a finding works whatever the filters hide.
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.hidden) return;
  form.reset();
  applyFilters();
  target.scrollIntoView();
}

form.hidden = false;
form.addEventListener("change", applyFilters);
addEventListener("hashchange", revealTarget);
applyFilters();
