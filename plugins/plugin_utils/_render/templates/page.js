// Filtering and copying. The page is complete without them.
"use strict";
document.documentElement.classList.add("scripted");

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const list = (text) => text?.split(" ") ?? [];
const search = document.getElementById("search");
const toggles = all("[data-only]");
// A fold with more matches than this stays shut: laying them all out would stall typing.
const MAX_UNFOLDED = 200;
const MAX_LIFTED = 10;
// The check of findings about the run itself.
const RUN = "upgrade_guard";
const clear = document.getElementById("clear");
const items = all("[data-status], [data-row]");
const machines = new Set(items.flatMap((item) => list(item.dataset.machines)));
const lifted = [];
const texts = new Map();

function ownText(item) {
  if (!texts.has(item)) {
    const own = (item.querySelector(":scope > .own") ?? item).cloneNode(true);
    all("button, [data-count]", own).forEach((button) => button.remove());
    // Table cells and terms have no blank between them.
    all("*", own).forEach((part) => part.after(" "));
    texts.set(item, `${own.textContent.toLowerCase()} ${item.dataset.machines ?? ""}`);
  }
  return texts.get(item);
}

// A name is matched whole, and so is a number: node-1 is not node-10.
function matcher(word) {
  const literal = word.replace(/[^\w-]/g, "\\$&");
  if (machines.has(word)) return new RegExp(`(?<![a-z0-9])${literal}(?![\\w-])`);
  return new RegExp(/\d$/.test(word) ? `${literal}(?!\\d)` : literal);
}

function filter() {
  const typed = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const words = typed.map(matcher);
  const only = toggles.filter((toggle) => toggle.getAttribute("aria-pressed") === "true").map((t) => t.dataset.only);
  const active = words.length > 0 || only.length > 0;
  const wanted = (item) => !only.length || only.some((status) => hasStatus(item, status));
  const matches = new Set(items.filter((item) => wanted(item) && words.every((word) => word.test(ownText(item)))));
  // A symptom that matches is shown beneath the names of its causes.
  const shown = new Set();
  for (let item of matches) {
    for (; item && !shown.has(item); item = item.parentElement.closest("[data-status]")) shown.add(item);
  }
  for (const item of items) {
    item.hidden = !shown.has(item);
    item.classList.toggle("context", shown.has(item) && !matches.has(item));
  }
  lead(words.length ? [...matches].filter((item) => item.matches("article") && isAbout(item, words)) : []);
  for (const holder of all("[data-filtered], .more, .panel")) {
    const count = all("[data-status]:not([hidden]), [data-row]:not([hidden])", holder).length;
    holder.hidden = active && count === 0;
    if (holder.matches(".more")) refold(holder, active, count);
  }
  const named = typed.filter((word) => machines.has(word));
  all(".variants").forEach((fold) => showOwnFix(fold, named));
  const worth = weigher(matches, only, named);
  all("[data-count]").forEach((count) => recount(count, active && worth));
  clear.disabled = !active;
  document.getElementById("matches").value = active ? tally([...matches], items) : "";
}

// An entry for many machines shows the first one's fix. Whoever asks for another needs that one's.
function showOwnFix(fold, named) {
  const variants = all(":scope > div", fold);
  const own = variants.filter((variant) => named.some((name) => list(variant.dataset.machines).includes(name)));
  variants.forEach((variant) => (variant.hidden = own.length > 0 && !own.includes(variant)));
  fold.open = own.length > 0;
}

function isAbout(card, words) {
  const name = `${card.querySelector(".name").textContent.toLowerCase()} ${card.dataset.machines ?? ""}`;
  return words.some((word) => word.test(name));
}

// Cards about what was asked for go to the top of their section, with their fix open, until the filter changes.
function lead(cards) {
  for (const [card, place] of lifted.splice(0)) {
    place.replaceWith(card);
    card.querySelector(":scope > details.own")?.removeAttribute("open");
  }
  for (const card of cards.slice(0, MAX_LIFTED).reverse()) {
    const place = document.createComment("");
    const heading = card.closest("section").querySelector("h2");
    card.replaceWith(place);
    heading.after(card);
    card.querySelector(":scope > details.own")?.setAttribute("open", "");
    lifted.push([card, place]);
  }
}

// Gives the function that says for how many things an element counts under this filter.
function weigher(matches, only, named) {
  const found = [...matches].filter((item) => item.dataset.status);
  const places = (item) => ["", ...list(item.dataset.machines)];
  const troubled = new Set(
    found.flatMap((item) => list(item.dataset.checks).flatMap((check) => places(item).map((at) => `${check} ${at}`))),
  );
  return (element) => {
    const { result, check } = element.dataset;
    const item = element.closest("[data-status], [data-row]");
    if (result && only.length && !only.includes(result)) return 0;
    // A check's result also counts where one of its findings matches.
    const hosts = named.length && item.dataset.machines ? named.filter((name) => places(item).includes(name)) : null;
    const at = hosts ?? (item.dataset.machines ? list(item.dataset.machines) : [""]);
    if (!matches.has(item) && !at.some((place) => troubled.has(`${check} ${place}`))) return 0;
    // Of an entry for 200 hosts, one host's filter shows one.
    return Math.min(Number(item.dataset.weight ?? 1), hosts?.length || Infinity);
  };
}

function recount(count, worth) {
  const label = (count.dataset.label ??= count.textContent);
  if (!worth) {
    count.textContent = label;
    return;
  }
  const { count: selector, within = "section", unit } = count.dataset;
  const scope = count.closest(within);
  const things = selector === ":scope" ? [scope] : all(selector, scope);
  const shown = things.filter((thing) => !thing.hidden);
  const checks = () => new Set(shown.flatMap((thing) => list(thing.dataset.checks)).filter((id) => id !== RUN)).size;
  const sum = () => things.reduce((total, thing) => total + worth(thing), 0);
  count.textContent = `${unit === "checks" ? checks() : unit === "entries" ? shown.length : sum()} of ${label}`;
}

function tally(matches, items) {
  const entries = (some) => some.filter((item) => item.dataset.status).length;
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
  const code = button.closest(".script, .ticket").querySelector("code");
  const label = (button.dataset.label ??= button.textContent);
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent);
  } catch {
    // There is no clipboard API on a page that is served over plain HTTP.
    code.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  button.textContent = document.getElementById("announcer").textContent = copied ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (button.textContent = label), 2000);
}

function reveal(id) {
  const target = document.getElementById(id);
  if (target?.closest("[hidden]")) clearFilter();
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.querySelector(":scope > details.own")?.setAttribute("open", "");
  target?.scrollIntoView();
}

search.addEventListener("input", filter);
clear.addEventListener("click", clearFilter);
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
reveal(location.hash.slice(1));

addEventListener("beforeprint", () => {
  const shut = all("details:not([open])");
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
