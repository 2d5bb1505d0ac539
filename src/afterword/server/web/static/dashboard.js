// Keeps an open page up to date, and says when it is not. Everything else works without scripts.
"use strict";

const live = document.getElementById("live");
const main = document.getElementById("main");
const isOn = () => live.getAttribute("aria-pressed") === "true";

function isEdited(field) {
  if (field.tagName !== "SELECT") return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max(0, [...field.options].findIndex((o) => o.defaultSelected));
}

// A form must still be about what its reader saw when they began to fill it in.
function isDeciding() {
  const fields = [...main.querySelectorAll("[method=post] :is(input:not([type=hidden]), textarea, select)")];
  return fields.some((field) => field === document.activeElement || isEdited(field));
}

const keyOf = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? ""}`;

// Changes only what differs, so that focus, selections, scrolling and open sections stay.
function patch(old, fresh) {
  if (old === live || old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data = fresh.data);
  if (old.tagName === "SELECT" && (old === document.activeElement || isEdited(old))) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = new Map();
  for (const child of old.childNodes) spare.set(keyOf(child), [...(spare.get(keyOf(child)) ?? []), child]);
  const pairs = [...fresh.childNodes].map((child) => [spare.get(keyOf(child))?.shift(), child]);
  for (const gone of [...spare.values()].flat()) gone.remove();
  pairs.forEach(([kept, child], place) => {
    if (old.childNodes[place] !== (kept ?? child)) old.insertBefore(kept ?? child, old.childNodes[place]);
    if (kept) patch(kept, child);
  });
}

function say(text, isFailing = false) {
  live.classList.toggle("failing", isFailing);
  live.classList.toggle("on", text === "Live");
  live.textContent = text;
}

let timer;
let newest = 0;

async function refresh() {
  const began = (newest = performance.now());
  if (!isOn()) return say("Paused");
  try {
    const address = location.origin + location.pathname + location.search;
    const reply = await fetch(address, { signal: AbortSignal.timeout(30000) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (began !== newest) return;
    if (!reply.ok) say({ 401: "Signed out", 404: "No longer there" }[reply.status] ?? "Out of date", true);
    else if (isDeciding()) say("Paused while you write");
    else {
      document.title = page.title;
      patch(main, page.getElementById("main"));
      say("Live");
    }
  } catch {
    say("Out of date", true);
  }
  // A page that is slow to make, or that nobody is looking at, is asked for less often.
  const least = Math.max(5 * (performance.now() - began), document.hidden ? 60000 : 0);
  schedule(Math.max(1000 * main.dataset.refresh, Math.min(least, 60000)));
}

function schedule(delay) {
  clearTimeout(timer);
  if (main.dataset.refresh > 0) timer = setTimeout(refresh, delay);
}

document.addEventListener("formdata", (event) => {
  if (event.target.method !== "get") return;
  for (const [name, value] of [...event.formData]) if (!value) event.formData.delete(name);
});
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.ariaBusy === "true") event.preventDefault();
  event.target.ariaBusy = "true";
});
document.addEventListener("toggle", (event) => {
  if (event.target.open) event.target.querySelector("input:not([type=hidden]), textarea")?.focus();
}, true);
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  document.getElementById("q").select();
});
// After Back, a browser shows the filters that were last chosen, and not those of this address.
window.addEventListener("pageshow", (event) => {
  for (const form of document.forms) {
    form.ariaBusy = null;
    if (form.method === "get") form.reset();
  }
  if (event.persisted) schedule(0);
});
live.addEventListener("click", () => {
  live.setAttribute("aria-pressed", String(!isOn()));
  schedule(0);
});
document.addEventListener("visibilitychange", () => document.hidden || schedule(0));
live.hidden = !(main.dataset.refresh > 0);
say("Live");
schedule(1000 * main.dataset.refresh);
