// Under `--controls-only` the panel offers what visitors may do, and nothing else.

import assert from "node:assert/strict";
import { grey, kinds, sphere } from "./support/effects.js";
import { becomes, PHONE, scenario } from "./support/panel.js";

const flags = ["--controls-only"];

/** The names of all that can be pressed or typed in. */
async function offers(panel) {
  const lines = (await panel.page.locator("body").ariaSnapshot()).split("\n");
  const usable = /^ *- '?((?:button|slider|spinbutton|textbox|combobox|switch|tab) ".+?")(?! \[disabled)/;
  return lines.flatMap((line) => line.match(usable)?.[1] ?? []);
}

scenario(
  "visitors get the controls and nothing that writes files",
  { ...grey, flags },
  async (panel, server) => {
    await panel.enter("spinbutton", "level", "0.5");
    await becomes(() => server.get("params/grey/level"), 0.5);
    await panel.find("tab", "Presets").click();
    for (const [role, name] of [
      ["button", "New effect"],
      ["region", "Editor"],
      ["textbox", "Preset name"],
    ]) {
      assert.equal(await panel.find(role, name).count(), 0, name);
    }
    const loaded = await panel.page.evaluate(() =>
      performance.getEntriesByType("resource").map(({ name }) => name),
    );
    assert.ok(!loaded.some((url) => url.endsWith("editor/libraries.js")));
  },
);

const listed = {
  ...kinds,
  flags,
  device: PHONE,
  files: {
    ...kinds.files,
    "config.toml": `[server]
      visitors_may = ["params/kinds/blur/rounds", "params/kinds/model", "presets/kinds/calm", "clock/reset"]
      visitor_files = ["offered"]`,
    "offered/a.png": "",
    "private/b.png": "",
    "presets/kinds/calm.json": '{"format": 1, "values": {"level": 0.5}}',
    "presets/kinds/wild.json": '{"format": 1, "values": {"level": 1}}',
  },
};

scenario("visitors see only what the owner lists, and all of it works", listed, async (panel, server) => {
  const always = ['button "Full screen"', 'tab "Parameters"', 'tab "Presets"'];
  const rest = async () =>
    (await offers(panel)).filter((each) => !always.includes(each) && !/Screenshot/.test(each));
  await becomes(rest, [
    'button "Reset the clock"',
    'button "Options for model"',
    'textbox "model"',
    'button "Choices for model"',
    'button "blur"',
    'button "Options for rounds"',
    'slider "rounds"',
    'spinbutton "rounds"',
  ]);
  const menu = () => panel.page.getByRole("menuitem").allTextContents();
  await panel.find("button", "Options for rounds").tap();
  await becomes(menu, ["Reset", "Copy as curl"]);
  await panel.page.keyboard.press("Escape");
  await panel.find("textbox", "model").tap();
  await panel.find("menuitem", "offered/a.png").waitFor();
  assert.deepEqual(await menu(), ["offered/a.png", "knot", "sphere"]);
  await panel.find("menuitem", "offered/a.png").tap();
  await becomes(() => server.get("params/kinds/model"), "offered/a.png");
  await panel.press("Undo");
  await becomes(() => server.get("params/kinds/model"), "knot");

  await panel.find("tab", "Presets").tap();
  await panel.find("button", "calm").tap();
  await becomes(() => server.get("params/kinds/level"), 0.5);
  await becomes(() => panel.find("button", "Undo").isDisabled(), true);
  assert.equal(await panel.find("button", "wild").count(), 0);
});

const allowing = (...paths) => ({
  ...kinds,
  flags,
  files: { ...kinds.files, "config.toml": `server.visitors_may = ${JSON.stringify(paths)}` },
});

const tabs = async (panel) => (await offers(panel)).filter((each) => each.startsWith("tab"));

scenario("visitors who may only tap the beat find it under Live", allowing("beat/tap"), async (panel) => {
  await panel.find("tab", "Live").click();
  await panel.find("button", "Tap").waitFor();
  await becomes(() => tabs(panel), ['tab "Parameters"', 'tab "Live"']);
});

const driving = allowing("drivers/kinds", "active");

scenario("visitors have Live only with an effect that they may drive", driving, async (panel, server) => {
  await becomes(() => tabs(panel), ['tab "Parameters"', 'tab "Live"']);
  await server.call("PUT", "active", { effect: "lantern" });
  await becomes(() => tabs(panel), ['tab "Parameters"']);
});

const viewing = {
  effect: "cut",
  flags,
  files: { "config.toml": `server.visitors_may = []\n${sphere.files["config.toml"]}` },
};

scenario("a click drills nothing for visitors who may not", viewing, async (panel, server) => {
  await panel.says("This effect has no controls for visitors.");
  const sent = [];
  panel.page.on("request", (request) => sent.push(request.url()));
  await panel.picture.click();
  await panel.picture.press("Space");
  await panel.settle();
  assert.deepEqual(
    sent.filter((url) => /api\/(pixel|samples|clock)/.test(url)),
    [],
  );
  assert.deepEqual(await server.get("params/cut/holes"), []);
  assert.equal((await server.get("clock")).paused, false);
  assert.equal(await panel.find("tab", "Presets").count(), 0);
});
