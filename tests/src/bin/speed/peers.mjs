// Performs a job's steps with one of the peers, and prints what it read and how long the steps took.

import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { pathToFileURL } from "node:url";

const [driver, file] = process.argv.slice(2);
const job = JSON.parse(readFileSync(file, "utf8"));
const require = createRequire(`${job.packages}/`);
const textOf = (step) => (step.secret ? process.env.REFRAIN_SECRET_PASSWORD : step.value);

async function timed(work) {
  const began = performance.now();
  return { read: await work(), steps: performance.now() - began };
}

async function playwright(isRouted) {
  const browser = await require("playwright-core").chromium.launch({ executablePath: job.browser });
  const perform = async (steps, options, row) => {
    const context = await browser.newContext(options);
    if (isRouted) await context.route("**", (route) => route.continue());
    const page = await context.newPage();
    const result = await timed(async () => {
      let read;
      for (const step of steps) {
        if (step.do === "goto") await page.goto(step.url);
        if (step.do === "click") await page.getByRole(step.role, { name: step.name, exact: true }).click();
        if (step.do === "fill") await page.getByRole("textbox", { name: step.name, exact: true }).fill(textOf(step).replace("${row}", row));
        if (step.do === "read") read = await page.locator(step.css).textContent();
      }
      return read;
    });
    return { context, result };
  };
  const { context, result } = await perform(job.steps);
  if (job.rows) {
    const [storageState, left] = [await context.storageState(), Array.from({ length: job.rows }, (_, row) => row)];
    await context.close();
    const worker = async () => {
      while (left.length) await (await perform(job.each, { storageState }, left.shift())).context.close();
    };
    await Promise.all(Array.from({ length: job.jobs }, worker));
  }
  await browser.close();
  return result;
}

async function replay() {
  const load = (name) => import(pathToFileURL(require.resolve(name)));
  const [{ createRunner, PuppeteerRunnerExtension }, puppeteer] = await Promise.all([load("@puppeteer/replay"), load("puppeteer-core")]);
  const browser = await puppeteer.launch({ executablePath: job.browser, headless: "shell", args: ["--no-sandbox"] });
  const page = await browser.newPage();
  const steps = job.steps.map((step) => {
    const assertedEvents = step.navigates ? [{ type: "navigation" }] : undefined;
    if (step.do === "goto") return { type: "navigate", url: step.url };
    if (step.do === "read") return { type: "waitForElement", selectors: [step.css] };
    if (step.do === "fill") return { type: "change", selectors: [step.css], value: textOf(step) };
    return { type: "click", selectors: [step.css], offsetX: 3, offsetY: 3, assertedEvents };
  });
  const runner = await createRunner({ title: "job", steps }, new PuppeteerRunnerExtension(browser, page));
  const result = await timed(async () => {
    await runner.run();
    const last = job.steps.at(-1);
    return last.do === "read" ? page.$eval(last.css, (element) => element.textContent) : undefined;
  });
  await browser.close();
  return result;
}

/** No check and no interception: the least that the browser can be driven with. Any real driver also watches requests. */
async function raw(isWatching) {
  const [profile, began] = [mkdtempSync(`${tmpdir()}/raw`), performance.now()];
  const flags = ["--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars", "--disable-background-networking", "--window-size=1280,900", "--disable-features=DeferRendererTasksAfterInput,PaintHolding,BackForwardCache,RenderDocument"];
  const child = spawn(job.browser, [...flags, "--remote-debugging-pipe", `--user-data-dir=${profile}`], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"], detached: true });
  const waiting = new Map();
  let [count, unread, sessionId] = [0, "", undefined];
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json))) waiting.get(message.id ?? message.method)?.(message.result);
  });
  const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
  const send = (method, params) => (child.stdio[3].write(`${JSON.stringify({ id: ++count, method, params, sessionId })}\0`), next(count));
  const evaluate = async (expression) => (await send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
  const { browserContextId } = await send("Target.createBrowserContext");
  const { targetId } = await send("Target.createTarget", { url: "about:blank", browserContextId });
  ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
  await Promise.all([send("Page.enable"), isWatching && send("Network.enable"), evaluate("0")]);
  const start = performance.now() - began;
  const result = await timed(async () => {
    let read;
    for (const step of job.steps) {
      const [element, loaded] = [`document.querySelector(${JSON.stringify(step.css)})`, (step.navigates || step.url) && next("Page.loadEventFired")];
      if (step.do === "goto") send("Page.navigate", { url: step.url });
      if (step.do === "read") read = await evaluate(`${element}.textContent`);
      if (step.do === "fill") await evaluate(`${element}.select()`).then(() => send("Input.insertText", { text: textOf(step) }));
      if (step.do === "click") {
        const { x, y } = await evaluate(`(e => (e.scrollIntoViewIfNeeded(), e.getBoundingClientRect().toJSON()))(${element})`);
        const types = ["mouseMoved", "mousePressed", "mouseReleased"];
        await Promise.all(types.map((type) => send("Input.dispatchMouseEvent", { type, x: x + 3, y: y + 3, button: type === "mouseMoved" ? "none" : "left", clickCount: 1 })));
      }
      await loaded;
    }
    return read;
  });
  process.kill(-child.pid, "SIGKILL");
  child.stdio.forEach((pipe) => pipe?.destroy());
  rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  return { ...result, start };
}

const drivers = { "playwright-core": playwright, "playwright-core, routed": () => playwright(true), "@puppeteer/replay": replay, "raw CDP": raw, "raw CDP, watching": () => raw(true) };
console.log(JSON.stringify(await drivers[driver]()));
