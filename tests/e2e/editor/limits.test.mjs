// The limits of docs/limits.md that an editor meets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { jobOver, launch, workspace } from "./rig.mjs";

test("a message that is too long ends the session", (t) => {
  const { status, stderr } = workspace(t).darn(["dap"], `Content-Length: ${2 ** 24 + 1}\r\n\r\n`);
  assert.equal(status, 2);
  assert.match(stderr, /at most 16 MB/);
});

test("an event has threads for its first 10 records", async (t) => {
  const editor = await launch(workspace(t), jobOver(11, "error('no')"), ["--split-size", "11"]);
  await editor.says("11 parked");
  await editor.take("stopped");
  assert.equal((await editor.ask("threads")).threads.length, 1 + 10);
});

test("the console bounds its commands, their output and the log", async (t) => {
  const here = workspace(t);
  const editor = await launch(here, jobOver(1, "error('no')"));
  await editor.says("1 parked");
  await editor.type("for _ = 1, 3000 do print(('x'):rep(1000)) end");
  await editor.says("only the first 1 MB is shown");
  assert.ok(editor.output.length < 1.2 * 2 ** 20);

  const log = here.read(".darn/1/log");
  here.write(".darn/1/log", log + "a line\n".repeat(200000));
  await editor.says("of the log, which 'darn logs' has");

  const waiting = "while not io.open('go') do darn.sleep(0.1) end";
  const flood = async () => {
    for (let count = 0; count <= 8; count++) await editor.type(waiting);
  };
  await assert.rejects(flood, /8 commands are under way/);
  here.write("go", "");
});
