import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { launchBrowser, workspace } from "./rig.mjs";

const MARKUP = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";

test("markup in a record, key, message, counter, log or source stays text", async (context) => {
  const browser = await launchBrowser();
  const space = workspace(context);
  space.atEnd(() => browser.close());
  space.write("input.txt", `good ${MARKUP}\nbad ${MARKUP}\x1b\u202e\n`);
  space.write(
    "job.lua",
    `local darn = require("darn") -- ${MARKUP}
    return { map = function(line, emit)
      local holder = { [line] = line }
      print(line)
      darn.count(line)
      assert(holder[line]:find("^good"), line)
      emit(line, 1)
    end }`,
  );
  space.run(["job.lua", "input.txt"], 3);
  const page = await space.open(browser);
  const isText = async (...selectors) => {
    for (const selector of selectors) await page.shows(selector, MARKUP);
    assert.equal(await page.locator("main img, main script").count(), 0);
    assert.equal(await page.evaluate("window.ran"), undefined);
  };
  await isText(".notice", "[aria-label=Counters]", ".log");
  await page.view("Events");
  await page.getByRole("treeitem", { name: "holder" }).click();
  await isText(
    ".side",
    ".fault",
    ".standing",
    ".source",
    ".records",
    ".twig .name",
    ".twig .value",
  );
  await page.shows(".records", `${MARKUP}\\x1b\\u{202e}`);
  await page.button("Skip").click();
  await page.button("Skip 1 record").click();
  await page.view("Run");
  await isText("[aria-label=Result]");
  await page.view("Code");
  await isText(".editor");
  await page.view("Console");
  await page.getByLabel("Lua or a command").fill("!cat input.txt");
  await page.keyboard.press("Enter");
  await isText(".transcript");
});

test("only the page, with the token, is answered", async (context) => {
  const space = workspace(context);
  space.write("job.lua", 'return { input = require("darn").range(1, 1), map = function() end }');
  space.run(["job.lua"], 0);
  const server = await space.serve(["ui"]);
  const { origin, host, port, pathname: base } = new URL(server.address);
  const send = async (path, headers, words) => {
    const method = words ? "POST" : "GET";
    const request = http.request({ host: "127.0.0.1", port, path, method, headers, agent: false });
    const [reply] = await once(request.end(words && JSON.stringify(words)), "response");
    return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
  };
  const touch = ["1", "enter", "master", "!touch touched"];
  const call = `${base}call/page/role`;
  const guess = call.replace(/.(?=\/call)/, (digit) => (digit === "0" ? "1" : "0"));
  const refused = [
    ["/", {}],
    ["/main.js", {}],
    [base, { host: `other.test:${port}` }],
    [base, { origin: "http://other.test" }],
    ["/call/page/role", { origin }, touch],
    [guess, { origin }, touch],
    [call, {}, touch],
    [call, { origin: "null" }, touch],
    [call, { origin: "http://other.test" }, touch],
    [call, { origin: "http://127.0.0.1:1" }, touch],
    [call, { origin: "http://localhost.other.test", host: "localhost.other.test" }, touch],
    [call, { origin: `http://${host}.other.test`, host: `${host}.other.test` }, touch],
  ];
  for (const request of refused) {
    assert.equal((await send(...request)).status, 403, JSON.stringify(request));
  }
  assert.ok(!fs.existsSync(space.place("touched")));
  assert.equal((await send(call, { origin }, touch)).status, 200);
  assert.ok(fs.existsSync(space.place("touched")));

  const page = await send(base, { host: "localhost:8000" });
  assert.match(page.headers["content-security-policy"], /default-src 'none'; script-src 'self';/);
  assert.equal((await send(`${base}../../eval/boot.lua`, {})).status, 404);
  const mistakes = [
    [{ not: "a list" }, /a call is a JSON array/],
    [["1", "records", "1"], /no verb 'records' takes 1/],
    [["1", "move", "next"], /the replay has ended/],
    [["1", "write", "touched", "", "text"], /touched is not among the run's working files/],
    [["1", "write", space.place("job.lua"), "", "text"], /is not among the run's working files/],
    [["1", "write", "../job.lua", "", "text"], /is not among the run's working files/],
    [["1", "write", "job.lua", "stale", "text"], /job.lua has changed on disk/],
    [["1", "x".repeat(17 << 20)], /more than 16 MB/],
  ];
  for (const [words, complaint] of mistakes) {
    assert.match((await send(call, { origin }, words)).body, complaint);
  }
  // Two saves of one edit may overlap. The second then finds its own text, which is no conflict.
  const save = ["1", "write", "job.lua", space.read("job.lua"), "-- saved"];
  for (const words of [save, save]) {
    assert.doesNotMatch((await send(call, { origin }, words)).body, /job.lua/);
  }
  assert.equal(space.read("job.lua"), "-- saved");

  await send(`${base}leave/page`, { origin }, []);
  assert.match((await send(call, { origin }, touch)).body, /this page has been left/);

  const address = `0100007F:${Number(port).toString(16).toUpperCase().padStart(4, "0")}`;
  assert.match(fs.readFileSync("/proc/net/tcp", "utf8"), new RegExp(`${address} 0+:0+ 0A`));
  assert.match(space.darn(["ui", "--port", port]).stderr, /cannot listen on port \d+: .* in use/);
  assert.equal(await server.stop(), 0);
});

test("a run from elsewhere gets secrets only if darn ui was given it", async (context) => {
  const space = workspace(context);
  const master = await space.serveStrangersRun();
  const retry = async (...options) => {
    const url = new URL("call/a/b", (await space.serve(["ui", ...options])).address);
    const body = JSON.stringify(["1", "darn", "retry"]);
    return (await fetch(url, { method: "POST", headers: { origin: url.origin }, body })).text();
  };
  assert.match(await retry("--master", master), /add --run 1 to give it your KEY/);
  assert.match(await retry("--master", master, "--run", "1"), /done: 1 record/);
});
