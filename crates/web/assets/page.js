// Keeps a server-rendered page current, and sends its forms without losing what was typed.

/** How long a list's buttons ignore clicks after it has changed, since they may have been meant for something else. */
const GUARD_MS = 600;
const REFRESH_GAP_MS = 120;
const MAX_ARRIVING_CHARS = 32768;
const CONTROLS = "a, button, input, summary, [tabindex]";

/** @typedef {{ type: "changed" | "settled" | "reply" | "thought" | "output", owner: string, text: string }} News */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const eventsUrl = new URL(byId("main").dataset.events ?? "", location.href);
const composer = /** @type {HTMLFormElement | null} */ (document.querySelector("#composer"));
const message = composer?.querySelector("textarea");
const draftName = `draft${eventsUrl.search}`;

/** @type {WeakMap<Element, string>} The HTML that each child of a live region came as. */
const sources = new WeakMap();
/** @type {WeakMap<Element, number>} */
const guards = new WeakMap();
/** @type {EventSource | undefined} */
let stream;
let isStale = false;
let isRefreshing = false;

/**
 * Makes a change, and stays at the transcript's end if the reader was there.
 * @param {() => void} change
 */
function following(change) {
  const wasAtEnd = document.documentElement.scrollHeight - scrollY - innerHeight < 48;
  change();
  if (composer && wasAtEnd) scrollTo(0, document.documentElement.scrollHeight);
}

/**
 * Replaces only the children that differ, so that the others keep their focus, selection and typed text.
 * @param {Element} region
 * @param {Element} fresh
 */
function reconcile(region, fresh) {
  const former = [...region.children];
  const unclaimed = new Map(former.map((child) => [sources.get(child), child]));
  const wanted = [...fresh.children].map((child) => {
    const source = child.outerHTML;
    const same = unclaimed.get(source);
    unclaimed.delete(source);
    sources.set(child, source);
    return same ?? child;
  });
  if (wanted.length === former.length && wanted.every((child, at) => child === former[at])) return;
  const focused = document.activeElement;
  const gone = former.filter((child) => !wanted.includes(child));
  for (const child of gone) child.remove();
  wanted.forEach((child, at) => {
    if (region.children[at] !== child) region.insertBefore(child, region.children[at] ?? null);
  });
  for (const child of gone) handOn(child, focused);
  if (region.hasAttribute("data-guarded")) guard(region);
}

/**
 * Gives an element's successor what the reader had opened or focused in it.
 * @param {Element} gone
 * @param {Element | null} focused
 */
function handOn(gone, focused) {
  const successor = gone.id ? document.getElementById(gone.id) : null;
  if (gone.hasAttribute("open")) successor?.setAttribute("open", "");
  if (!focused || !gone.contains(focused)) return;
  const place = [...gone.querySelectorAll(CONTROLS)].indexOf(focused);
  const control = successor?.querySelectorAll(CONTROLS)[place];
  (control instanceof HTMLElement ? control : (message ?? byId("main"))).focus({ preventScroll: true });
}

/** @param {Element} region */
function guard(region) {
  /** @param {string | null} value */
  const disable = (value) => {
    for (const button of region.querySelectorAll("button")) button.ariaDisabled = value;
  };
  disable("true");
  clearTimeout(guards.get(region));
  guards.set(region, window.setTimeout(disable, GUARD_MS, null));
}

/** One at a time, and once more if something happened meanwhile. */
async function refresh() {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    isStale = false;
    await redraw().catch(() => showConnected(false));
    await new Promise((resolve) => setTimeout(resolve, REFRESH_GAP_MS));
  }
  isRefreshing = false;
}

async function redraw() {
  const settled = document.querySelectorAll("#arriving > .settled");
  const url = new URL(location.href);
  url.searchParams.set("refresh", "1");
  const page = new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");
  const failure = page.querySelector("main > .problem");
  if (failure && !document.querySelector("main > .problem")) report(failure.textContent);
  following(() => {
    for (const element of settled) element.remove();
    for (const region of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (fresh) reconcile(region, fresh);
    }
  });
  showConnected(stream?.readyState !== EventSource.CONNECTING);
  const unread = document.getElementById("unread");
  if (unread instanceof HTMLFormElement && !document.hidden) await post(unread, null);
}

/** @param {News} news */
function hear({ type, owner, text }) {
  const arriving = document.getElementById("arriving");
  const own = [...(arriving?.children ?? [])].filter((element) => element.getAttribute("data-owner") === owner);
  if (type === "settled") for (const element of own) element.classList.add("settled");
  if (type === "settled" || type === "changed") return void refresh();
  following(() => {
    let element = own.find((one) => one.className === type);
    if (!element) {
      element = document.createElement("p");
      element.className = type;
      element.setAttribute("data-owner", owner);
      arriving?.append(element);
    }
    element.textContent = (element.textContent + text).slice(-MAX_ARRIVING_CHARS);
  });
}

/** A hidden tab lets go of its stream, since a browser opens only six connections to a host. */
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource(eventsUrl);
  stream.onopen = () => document.getElementById("arriving")?.replaceChildren();
  stream.onmessage = (event) => hear(JSON.parse(event.data));
  stream.onerror = () => showConnected(false);
}

/** @param {boolean} isConnected */
function showConnected(isConnected) {
  byId("offline").hidden = isConnected;
}

/** @param {string | null} problem */
function report(problem) {
  byId("alert").textContent = problem;
  byId("alert").hidden = !problem;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 * @returns {Promise<{ next?: string, error?: string }>}
 */
async function post(form, button) {
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { accept: "application/json" } });
    return response.headers.get("content-type") === "application/json"
      ? await response.json()
      : { error: await response.text() };
  } catch {
    return { error: "kioku web did not answer. See whether it still runs." };
  }
}

/** @param {SubmitEvent} event */
async function submit(event) {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.ariaBusy || event.submitter?.ariaDisabled) return;
  const sent = message?.value ?? "";
  form.ariaBusy = "true";
  const { next, error } = await post(form, event.submitter);
  form.ariaBusy = null;
  report(error ?? null);
  if (!next) return;
  if (form === composer && message) {
    if (message.value.startsWith(sent)) message.value = message.value.slice(sent.length);
    noteDraft();
    scrollTo(0, document.documentElement.scrollHeight);
  }
  if (form.hasAttribute("data-stay")) refresh();
  else location.assign(next);
}

/** A key belongs to one text: sending that again is harmless, and another text needs another key. */
function noteDraft() {
  composer?.querySelector("[name=key]")?.setAttribute("value", crypto.randomUUID());
  sessionStorage.setItem(draftName, message?.value ?? "");
}

// The address keeps to the channel that was rendered, and a reload does not repeat a report.
const address = new URL(location.href);
address.searchParams.delete("said");
for (const [name, value] of eventsUrl.searchParams) address.searchParams.set(name, value);
history.replaceState(null, "", address);

for (const child of document.querySelectorAll("[data-live] > *")) sources.set(child, child.outerHTML);
document.addEventListener("submit", submit);
document.addEventListener("visibilitychange", listen);
listen();

if (composer && message) {
  const hasKeyboard = !matchMedia("(pointer: coarse)").matches;
  message.value ||= sessionStorage.getItem(draftName) ?? "";
  message.addEventListener("input", noteDraft);
  message.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !hasKeyboard) return;
    event.preventDefault();
    composer.requestSubmit(composer.querySelectorAll("button")[event.altKey ? 1 : 0]);
  });
  if (hasKeyboard) message.focus();
  scrollTo(0, document.documentElement.scrollHeight);
}
