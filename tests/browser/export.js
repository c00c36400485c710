// Exporting from the panel.

import assert from "node:assert/strict";
import { becomes, PHONE, scenario } from "./support/panel.js";

const GLOW = `@group(0) @binding(0) var<uniform> time: f32;
@fragment fn main() -> @location(0) vec4f { return vec4f(sin(time), 0.5, 1, 0.5); }`;
const glow = { effect: "glow", files: { "shaders/glow.wgsl": GLOW }, flags: ["--paused"] };

const withToken = { ...glow, flags: ["--paused", "--token", "secret"], device: PHONE };
scenario("a still of a chosen size, and the shaders, are downloaded", withToken, async (panel) => {
  await panel.press("Export");
  await panel.find("spinbutton", "Width").fill("300");
  await panel.find("switch", "Alpha").check();
  const [name, png] = await panel.download("Render");
  assert.deepEqual([name, png.readUInt32BE(16), png.readUInt32BE(20)], ["glow-300x120.png", 300, 120]);

  await panel.find("tab", "Shaders").click();
  await panel.find("combobox", "Language").selectOption("Metal");
  const [archive, zip] = await panel.download("Download");
  assert.equal(archive, "glow-msl.zip");
  assert.ok(zip.includes("glow.metal") && zip.includes("metal_stdlib"));
});

scenario(
  "a clip shows its progress, also after a reload, until it is cancelled",
  glow,
  async (panel, server) => {
    await panel.press("Export");
    await panel.find("tab", "Clip").click();
    await panel.find("combobox", "Size").selectOption("8K");
    await panel.press("Render");
    await panel.says("a clip may last 4 s");

    await panel.find("combobox", "Size").selectOption("As shown");
    await panel.find("spinbutton", "Length (s)").fill("600");
    await panel.find("combobox", "Motion blur").selectOption("32 samples");
    await panel.press("Render");
    await panel.says(/Drawing, \d+%/);
    await panel.page.reload();
    await panel.press("Export");
    await panel.says(/Drawing, \d+%/);
    assert.ok(await panel.find("button", "Render").isDisabled());

    await panel.press("Cancel render");
    await becomes(() => server.get("renders"), []);
    assert.ok(await panel.find("button", "Render").isEnabled());
  },
);
