// Keeps an open page up to date. Everything else works without scripts.
"use strict";

const live = document.getElementById("live");
const main = document.getElementById("main");
const chosen = new Map(); // the <details> that the reader opened or closed, by id
let shown = main.innerHTML;

const isOn = () => live.getAttribute("aria-pressed") === "true";
const focusable = () => [...main.querySelectorAll("a, button, summary, [tabindex]")];
const identity = (element) => element.getAttribute("href") || element.id || element.parentElement.id;

// A reader who is choosing a filter or selecting text is not interrupted.
function isBusy() {
  const selects = [...main.querySelectorAll("select")];
  const isEdited = (select) =>
    select.selectedIndex !== Math.max(0, [...select.options].findIndex((o) => o.defaultSelected));
  return !getSelection().isCollapsed || selects.some((s) => s === document.activeElement || isEdited(s));
}

function replaceWith(next) {
  const focused = document.activeElement;
  const twins = () => focusable().filter((element) => identity(element) === identity(focused));
  const place = focusable().includes(focused) ? twins().indexOf(focused) : -1;
  const scrolled = [...main.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  shown = next.innerHTML;
  main.dataset.refresh = next.dataset.refresh;
  main.replaceChildren(...next.childNodes);
  for (const [id, open] of chosen) document.getElementById(id)?.toggleAttribute("open", open);
  main.querySelectorAll(".scroll").forEach((box, index) => (box.scrollLeft = scrolled[index] || 0));
  if (place >= 0) (twins()[place] || main).focus({ preventScroll: true });
}

function say(isFailing) {
  live.classList.toggle("failing", isFailing);
  live.textContent = isFailing ? "Out of date" : isOn() ? "Live" : "Paused";
}

async function refresh() {
  const began = performance.now();
  try {
    if (isOn() && !isBusy()) {
      const address = location.origin + location.pathname + location.search;
      const reply = await fetch(address, { signal: AbortSignal.timeout(60000) });
      if (!reply.ok) throw new Error(reply.statusText);
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      const next = page.getElementById("main");
      document.title = page.title;
      if (next.innerHTML !== shown && !isBusy()) replaceWith(next);
      say(false);
    }
  } catch {
    say(true);
  }
  // A page that is slow to make, or that nobody is looking at, is asked for less often.
  const least = Math.max(5 * (performance.now() - began), document.hidden ? 60000 : 0);
  schedule(Math.max(1000 * main.dataset.refresh, least));
}

let timer;
function schedule(delay) {
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

main.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (details?.id) chosen.set(details.id, !details.open);
});
main.addEventListener("formdata", (event) => {
  for (const [name, value] of [...event.formData]) if (!value) event.formData.delete(name);
});
live.addEventListener("click", () => {
  live.setAttribute("aria-pressed", String(!isOn()));
  say(false);
  schedule(0);
});
document.addEventListener("visibilitychange", () => document.hidden || schedule(0));
live.hidden = false;
schedule(1000 * main.dataset.refresh);
