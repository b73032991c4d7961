// Filtering and copying. The page is complete without them.
"use strict";
document.documentElement.classList.add("scripted");

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const search = document.getElementById("search");
const toggles = all("[data-only]");
// A fold with more matches than this stays shut: laying them all out would stall typing.
const MAX_UNFOLDED = 200;
const texts = new Map();

function ownText(item) {
  if (!texts.has(item)) {
    const own = (item.querySelector(":scope > .own") ?? item).cloneNode(true);
    all("button", own).forEach((button) => button.remove());
    texts.set(item, own.textContent.toLowerCase());
  }
  return texts.get(item);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const only = toggles.filter((toggle) => toggle.getAttribute("aria-pressed") === "true").map((t) => t.dataset.only);
  const active = words.length > 0 || only.length > 0;
  const items = all("[data-status], [data-row]");
  const wanted = (item) => !only.length || only.some((status) => hasStatus(item, status));
  const matches = items.filter((item) => wanted(item) && words.every((word) => ownText(item).includes(word)));

  // A symptom that matches is shown beneath its causes.
  const shown = new Set();
  for (let item of matches) {
    for (; item && !shown.has(item); item = item.parentElement.closest("[data-status]")) shown.add(item);
  }
  for (const item of items) item.hidden = !shown.has(item);
  for (const holder of all("[data-filtered], .more, .panel")) {
    const count = all("[data-status]:not([hidden]), [data-row]:not([hidden])", holder).length;
    holder.hidden = active && count === 0;
    if (holder.matches(".more")) refold(holder, active, count);
  }
  document.getElementById("matches").value = active ? tally(matches, items) : "";
}

function tally(matches, items) {
  const entries = (list) => list.filter((item) => item.dataset.status).length;
  if (entries(matches)) return `${entries(matches)} of ${entries(items)} entries`;
  return matches.length ? "Only in tables" : "Nothing matches";
}

function hasStatus(item, status) {
  return item.dataset.status ? item.dataset.status === status : item.querySelector(`:is(.mark, .badge).${status}`);
}

function refold(fold, active, count) {
  const summary = fold.firstElementChild;
  summary.dataset.label ??= summary.textContent;
  summary.textContent = active ? `${count} more matching` : summary.dataset.label;
  fold.open = active && count <= MAX_UNFOLDED;
}

function clearFilter() {
  search.value = "";
  toggles.forEach((toggle) => toggle.setAttribute("aria-pressed", "false"));
  filter();
}

async function copy(button) {
  const code = button.closest(".fix").querySelector("code");
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // There is no clipboard API on a page that is served over plain HTTP.
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  button.textContent = document.getElementById("announcer").textContent = copied ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function reveal(id) {
  const target = document.getElementById(id);
  if (target?.closest("[hidden]")) clearFilter();
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.querySelector(":scope > details.own")?.setAttribute("open", "");
}

search.addEventListener("input", filter);

// Paper cannot unfold, so the fixes of brief entries are opened for it.
addEventListener("beforeprint", () => {
  const shut = all(".brief > details.own:not([open])");
  shut.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => shut.forEach((fold) => (fold.open = false)), { once: true });
});

document.addEventListener("click", ({ target }) => {
  const control = target.closest("button, a[href^='#']");
  if (control?.matches(".copy")) {
    copy(control);
  } else if (control?.dataset.only) {
    control.setAttribute("aria-pressed", control.getAttribute("aria-pressed") !== "true");
    filter();
  } else if (control?.hash) {
    reveal(control.hash.slice(1));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape" && event.target.closest(".filters")) {
    clearFilter();
  }
});
