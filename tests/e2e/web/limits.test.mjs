// The limits of docs/limits.md that the page and its server have.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { launchBrowser, PATIENCE_MS, workspace } from "./rig.mjs";

test("too many pages are refused, until the silent ones end", async (context) => {
  const space = workspace(context);
  const source = `${process.env.DARN_SOURCE}/tests/e2e/injection/leaping.c`;
  execFileSync("cc", [
    "-D_GNU_SOURCE",
    "-shared",
    "-fPIC",
    source,
    "-o",
    space.place("leaping.so"),
  ]);
  space.env.LD_PRELOAD = space.place("leaping.so");
  space.env.LEAPING_FILE = space.place("leap");
  const { address } = await space.serve(["ui"], process.env.DARN_RELEASE);
  const call = async (page) => {
    const headers = { origin: new URL(address).origin, connection: "close" };
    const body = JSON.stringify(["0", "darn", "runs"]);
    return (await fetch(`${address}call/${page}/role`, { method: "POST", headers, body })).text();
  };
  const FULL = /too many pages are open; close some/;
  for (let page = 1; page <= 64; page++) assert.doesNotMatch(await call(`page${page}`), FULL);
  space.write("leap", " ".repeat(9 * 60));
  assert.match(await call("late"), FULL);

  space.write("leap", " ".repeat(10 * 60));
  const deadline = Date.now() + PATIENCE_MS;
  while (FULL.test(await call("late").catch(() => ""))) assert.ok(Date.now() < deadline);
  assert.doesNotMatch(await call("late"), FULL);
});

test("the page shows a part of what is long, and says so", async (context) => {
  const browser = await launchBrowser();
  const space = workspace(context);
  space.atEnd(() => browser.close());
  const faults = Array.from({ length: 501 }, (_, n) => `assert(n ~= ${n})`).join("\n");
  const lines = Array.from({ length: 702 }, (_, n) => `${n} ${n ? "" : "x".repeat(5000)}\n`);
  space.write("input.txt", lines.join(""));
  space.write(
    "job.lua",
    `return { map = function(line, emit) local n = tonumber(line:match("%d+"))
      ${faults} emit(n) end }`,
  );
  space.run(["job.lua", "input.txt", "--split-size", "1M", "--on-error", "skip"], 0);
  const { address } = await space.serve(["ui"], process.env.DARN_RELEASE);
  const page = await space.visit(browser, address);
  await page.shows("[aria-label=Result]", "The first 200 rows");
  assert.equal(await page.card("Result").locator("tbody tr").count(), 200);
  await page.shows("[aria-label=Log]", "The end of");
  assert.equal(await page.locator(".log > div").count(), 500);

  await page.view("Events");
  await page.shows(".side", "and 1 more, which 'darn events' lists");
  await page.shows(".records", /0 x{1,4094}…/);

  await page.view("Console");
  await page.getByLabel("Lua or a command").fill("!seq 50000");
  await page.keyboard.press("Enter");
  await page.shows(".transcript", /only the end is shown[^]*50000/);
  assert.ok((await page.locator(".transcript").textContent()).length < 201000);
});
