// Drives the page in Chromium for the end-to-end tests: tours.cjs TOUR URL SCREENSHOTS.
// Where the test has to look or act, a tour prints {"reached": NAME} and waits for a line.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { createInterface } = require("node:readline");
const { chromium } = require("playwright-core");

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

const [tour, url, screenshots] = process.argv.slice(2);
const hostile = process.env.HOSTILE ?? "";
const DESKTOP = { width: 1180, height: 820 };
const PHONE = { width: 360, height: 740 };
const input = createInterface({ input: process.stdin });
const lines = input[Symbol.asyncIterator]();

/** @param {string} name */
async function reached(name) {
  console.log(JSON.stringify({ reached: name }));
  await lines.next();
}

/** @type {(page: Page, name: string) => Locator} */
const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @type {(page: Page, text: string) => Promise<void>} */
const sees = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/**
 * Reaches a control with Tab alone, and presses Enter.
 * @type {(page: Page, control: Locator) => Promise<void>}
 */
async function press(page, control) {
  await control.and(page.locator(":not([aria-disabled])")).waitFor();
  for (let presses = 0; !(await control.evaluate((it) => it === document.activeElement)); presses++) {
    assert(presses < 100, `Tab never reaches ${control}`);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
}

/** @type {(page: Page, name: string) => Promise<void>} */
async function open(page, name) {
  await page.getByRole("navigation").getByRole("link", { name }).click();
  await page.getByRole("heading", { level: 1, name }).waitFor();
  await page.waitForLoadState();
}

/**
 * Checks a view at both widths, and photographs it light and dark.
 * @type {(page: Page, name: string) => Promise<void>}
 */
async function inspect(page, name) {
  assert.equal(await page.locator("main :is(img, script, iframe, [onerror], [href^=javascript])").count(), 0, name);
  assert(!(await page.content()).includes("\u202e"), `${name} obeys a direction override`);
  for (const [size, colorScheme] of /** @type {const} */ ([
    [PHONE, "dark"],
    [DESKTOP, "light"],
  ])) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), size.width, `${name} is too wide`);
    await page.screenshot({ path: `${screenshots}/${name}-${colorScheme}.png` });
  }
}

/** @type {(page: Page, text: string) => Promise<void>} */
async function say(page, text) {
  await page.getByLabel("Message", { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

/** @param {Page} page */
async function converse(page) {
  await sees(page, "There is no channel here yet.");
  // What is streamed before the page listens shows only once it is stored.
  const listening = page.waitForResponse(/events\?in=/);
  await press(page, button(page, "Add"));
  await listening;
  await say(page, "The total is off by one. Fix it, and remember that we count from zero.");
  await page.locator("#arriving .reply").waitFor();
  await reached("streaming");
  await button(page, "Deny").waitFor();
  await page.locator("#arriving > *").first().waitFor({ state: "detached" });
  await page.locator("#sections").getByRole("link", { name: "Approvals 1" }).waitFor();
  await page.locator("#questions button:not([aria-disabled])").first().waitFor();
  await inspect(page, "channel");
  await press(page, page.getByRole("button", { name: "Always allow" }));
  await page.locator("#entries strong", { hasText: "Fixed" }).waitFor();

  await page.getByLabel("Message", { exact: true }).fill(hostile);
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("second line");
  await page.reload();
  await page.keyboard.press("Enter");
  await button(page, "Deny").waitFor();
  await inspect(page, "hostile");
  await open(page, "Approvals");
  await inspect(page, "approvals");
  await press(page, button(page, "Deny"));
  await sees(page, "Nothing waits for you.");
  await press(page, button(page, "Revoke"));
  await sees(page, "No command.");
  await open(page, "#workspace");
  await page.locator("#entries .message:not(.own)", { hasText: "<img src=x" }).waitFor();
  await inspect(page, "hostile-reply");
  await reached("conversed");
}

/** @param {Page} page */
async function decide(page) {
  await open(page, "Memories");
  await sees(page, "<img src=x");
  await inspect(page, "memories");
  await page.locator(".card", { hasText: "<img" }).getByRole("button", { name: "Reject" }).click();
  await page.locator(".card", { hasText: "<img" }).waitFor({ state: "detached" });
  await press(page, button(page, "Approve"));
  await sees(page, "No memory waits");

  await open(page, "Review");
  await button(page, "Run the review").click();
  await sees(page, "1 finding in 1 file");
  await inspect(page, "review");
  await button(page, "Hand to the agent").click();
  await sees(page, "I will look.");

  await open(page, "Journal");
  await inspect(page, "journal");
  await press(page, page.getByRole("link", { name: "total.py" }));
  await page.locator(".added", { hasText: "range(len(prices))" }).waitFor();
  await inspect(page, "operation");
  await press(page, page.getByRole("link", { name: "Undo…" }));
  await sees(page, "To undo");
  await reached("previewed");
  await press(page, button(page, "Undo"));
  await sees(page, "Took back the changes to 1 file");
}

/** @param {Page} page */
async function configure(page) {
  await open(page, "Usage");
  const bar = await page.locator(".daily rect.input").last().boundingBox();
  assert(bar && bar.height > 1, "today has no bar");
  await inspect(page, "usage");

  await open(page, "Settings");
  await page.getByLabel("Default model").fill("nowhere/model");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").filter({ hasText: "nowhere" }).waitFor();
  assert.equal(await page.getByLabel("Default model").inputValue(), "nowhere/model");
  await page.getByRole("link", { name: "scripted" }).click();
  await button(page, "larger").waitFor();
  await inspect(page, "settings");
  await button(page, "larger").click();
  await sees(page, "The default model is scripted/larger.");
  await page.locator("[name=auto_approve]").selectOption("true");
  await page.getByLabel("Ask before each edit").check();
  await button(page, "Save approval").click();
  await sees(page, "It holds from the next turn.");
  await page.getByLabel("Stance").selectOption("plan");
  await button(page, "Save agent").click();
  await sees(page, "has it from its next step");

  await page.setViewportSize(PHONE);
  await press(page, button(page, "Menu"));
  await page.getByLabel("New channel").fill("second");
  await page.screenshot({ path: `${screenshots}/menu.png` });
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "#second" }).waitFor();
  await page.waitForLoadState();
  await say(page, "Take your time.");
  await reached("working");
  await button(page, "Interrupt").click();
  await sees(page, "was interrupted.");
}

/** @param {Page} page */
async function recover(page) {
  await open(page, "Recovery");
  await inspect(page, "recovery");
  await page.getByLabel("What you found").fill("It removed the notes.");
  await page.keyboard.press("Enter");
  await sees(page, "Abandoned");
  await sees(page, "Every outcome is known.");
  await button(page, "Recover crashed workers").click();
  await sees(page, "No worker needed recovering.");
  await button(page, "Stop everything here").click();
  await sees(page, "Nothing runs here now.");
  await page.waitForLoadState();
  await reached("recovered");
  await sees(page, "Not connected.");
  await reached("offline");
  await page.locator("#offline").waitFor({ state: "hidden" });
  await sees(page, "#later");
}

async function main() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  // No name resolves, so the browser reaches nothing but the page.
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage({ viewport: DESKTOP });
  page.setDefaultTimeout(90_000);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  try {
    await page.goto(url);
    for (const part of tour === "work" ? [converse, decide, configure] : [recover]) await part(page);
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error(error, faults, await page.locator("body").innerText());
    process.exitCode = 1;
  }
  await browser.close();
  input.close();
  process.stdin.destroy();
}

main();
