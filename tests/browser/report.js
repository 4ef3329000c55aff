// Uses a report as its reader would. `tests/cli/report.rs` writes the report and passes its path.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
});
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const address = pathToFileURL(process.argv[2]).href;
  /** @type {string[]} */
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.url() === address || trouble.push(request.url()));
  await page.goto(address);

  const shown = page.locator("section:visible");
  const status = () => shown.locator("output").textContent();
  const press = (/** @type {string} */ name) => shown.locator(".bar").getByRole("button", { name }).click();
  const tokens = () => shown.locator(".token:not(.moving)").evaluateAll((all) => all.map((token) => token.dataset.edge).sort());

  // The overview lists faults first, and the file that could not be read.
  assert.deepEqual(await shown.locator("td .chip").allTextContents(), ["fault", "ok"]);
  assert.match(await shown.locator("pre").innerText(), /<img src=x>/);
  await shown.locator("td a").first().click();

  // A model opens at the end of its run, where one token waits at the join.
  await shown.locator("output", { hasText: " of " }).waitFor();
  const [steps, last, stuck] = [await shown.locator(".run[open] li").count(), await status(), await tokens()];
  assert.match(last ?? "", new RegExp(`^${steps} of ${steps}: `));
  assert.equal(stuck.length, 1);
  assert.match((await shown.locator(`.edge[data-id="${stuck[0]}"] title`).textContent()) ?? "", /^charge card -> join/);

  await page.keyboard.press("Home");
  assert.deepEqual([await status(), await tokens()], ["Before the first step", []]);
  /** @type {(string | undefined)[][]} */
  const history = [];
  for (let step = 1; step <= steps; step++) {
    history.push(await tokens());
    await (step % 2 ? page.keyboard.press("ArrowRight") : press("Next"));
    assert.match((await status()) ?? "", new RegExp(`^${step} of`));
    assert.equal(await shown.locator(".diagram .current").count(), 1);
  }
  assert.ok(history.some((tokens) => tokens.length === 2), "the fork gives two tokens");
  for (const [step, before] of [...history.entries()].reverse()) {
    await (step % 2 ? page.keyboard.press("ArrowLeft") : press("Back"));
    assert.deepEqual(await tokens(), before);
  }

  // The first token travels down its edge.
  const [from, to] = await page.evaluate(() => {
    dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
    const token = /** @type {Element} */ (document.querySelector("section:target .token.moving"));
    return [0, 340].map((time) => {
      token.getAnimations()[0].currentTime = time;
      return token.getBoundingClientRect().top;
    });
  });
  assert.ok(to > from + 5, `from ${from} to ${to}`);

  await press("Sequence");
  assert.deepEqual((await shown.locator(".heads .lifeline:visible").allTextContents()).slice(0, 2), ["Customer", "Shop"]);
  assert.equal(await shown.locator(".message:visible").count(), 2);
  await shown.locator(".row rect").nth(2).click({ position: { x: 8, y: 8 } });
  assert.equal(await status(), `3 of ${steps}: check </script>"& 注文`);
  await press("PlantUML");
  assert.match(await shown.locator(".source:visible").innerText(), /^@startuml\n[^]*@enduml\n?$/);

  await shown.locator(".element").first().click();
  assert.equal(await shown.locator(".diagram .sought:visible").count(), 1);
  await press("Play");
  await shown.locator("output", { hasText: last ?? "" }).waitFor();
  assert.equal(await shown.locator("[data-go=play]").textContent(), "Play");

  // A sound model has a diagram and nothing to step through.
  await page.locator("nav a").last().click();
  await page.keyboard.press("ArrowRight");
  assert.deepEqual([await shown.locator("svg").count(), await shown.locator("[data-go]").count()], [1, 0]);
  assert.deepEqual(trouble, []);
} finally {
  await browser.close();
}
