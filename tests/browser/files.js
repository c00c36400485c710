// Making, renaming, deleting, uploading, dropping and pasting files.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { append, applyByHand, code, parts, textOf } from "./support/code.js";
import { GREY, grey, sphere } from "./support/effects.js";
import { becomes, PHONE, scenario } from "./support/panel.js";

const TOY = "void mainImage(out vec4 color, in vec2 pixel) { color = vec4(1.0, 0.0, 0.0, 1.0); }";

/** A picture of one pixel, as a TGA file. */
const pixel = (red, green, blue) =>
  Buffer.from([0, 0, 2, ...Array(9).fill(0), 1, 0, 1, 0, 24, 0, blue, green, red]);

const filter = {
  effect: "filter",
  files: {
    "old/blue.tga": pixel(0, 0, 255),
    "old/part.stl": "",
    "shaders/filter/effect.toml": `
      params.photo = { type = "file", default = "old/blue.tga" }
      images.source = { param = "photo" }
      draw = [{ shader = "show.wgsl" }]`,
    "shaders/filter/show.wgsl": `@group(0) @binding(0) var source: texture_2d<f32>;
      @fragment fn main() -> @location(0) vec4f { return textureLoad(source, vec2i(), 0); }`,
  },
};

async function drop(target, files) {
  const dataTransfer = await target.page().evaluateHandle(
    (entries) => {
      const transfer = new DataTransfer();
      for (const [name, bytes] of entries) transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]),
  );
  for (const type of ["dragover", "drop"]) await target.dispatchEvent(type, { dataTransfer });
}

const active = async (server) => (await server.get("active")).effect;

scenario("an include is created, renamed, deleted and brought back", parts, async (panel, server) => {
  await panel.find("tab", "tint.wgsl").click();
  await panel.choose("File actions", "New file…");
  await panel.page.keyboard.type("spare\n");
  await append(panel, "// spare", "parts/spare.wgsl");
  await becomes(() => server.read("shaders/parts/spare.wgsl").endsWith("// spare"), true);

  await panel.find("tab", "main.wgsl").click();
  await append(panel, '#include "spare.wgsl"', "parts/main.wgsl");
  await becomes(() => server.read("shaders/parts/main.wgsl").endsWith('"spare.wgsl"'), true);
  await panel.find("tab", "spare.wgsl").click();
  await panel.choose("File actions", "Rename file…");
  await panel.page.keyboard.type("extra\n");
  await panel.find("tab", "main.wgsl").click();
  await becomes(async () => (await textOf(panel, "parts/main.wgsl")).endsWith('"extra.wgsl"'), true);
  assert.equal(await panel.find("button", "Put mine back").count(), 0, "its own rename is no loss");

  await applyByHand(panel);
  await panel.find("tab", "tint.wgsl").click();
  await append(panel, "// unsent", "parts/tint.wgsl");
  await panel.choose("File actions", "Rename file…");
  await panel.page.keyboard.type("hue\n");
  const text = `${parts.files["shaders/parts/tint.wgsl"]}// unsent`;
  await becomes(() => textOf(panel, "parts/hue.wgsl"), text);
  await panel.press("Apply");
  await becomes(() => server.read("shaders/parts/hue.wgsl"), text);
  assert.match(server.read("shaders/parts/main.wgsl"), /#include "hue\.wgsl"/);

  await panel.choose("File actions", "Delete file…");
  await panel.press("Delete");
  await panel.says("there is no file hue.wgsl");
  assert.ok(!existsSync(server.path("shaders/parts/hue.wgsl")));
  await panel.choose("File actions", "Deleted files…");
  await panel.press("Bring back");
  await becomes(() => server.read("shaders/parts/hue.wgsl"), text);
  await becomes(() => server.get("diagnostics"), []);
});

scenario(
  "an effect is renamed with its values and drivers, and deleted whatever runs by then",
  grey,
  async (panel, server) => {
    server.write("shaders/blank.wgsl", GREY);
    await server.call("PUT", "params/grey/level", 0.75);
    await server.call("PUT", "drivers/grey/level", "value / 2");
    await code(panel).waitFor();
    await panel.choose("File actions", "Rename effect…");
    await panel.enter("textbox", "Name", "silver");
    await becomes(() => active(server), "silver");
    await code(panel, "silver.wgsl").waitFor();
    assert.equal(await server.get("params/silver/level"), 0.75);
    assert.deepEqual(await server.get("drivers/silver"), { level: "value / 2" });
    await becomes(() => server.get("diagnostics"), []);

    await panel.find("tab", "grey.wgsl").waitFor({ state: "detached" });
    await panel.choose("File actions", "Delete effect…");
    await server.call("PUT", "active", { effect: "blank" });
    await panel.press("Delete");
    await becomes(() => existsSync(server.path("shaders/silver.wgsl")), false);
    assert.equal(server.read("shaders/blank.wgsl"), GREY);
    await code(panel, "blank.wgsl").waitFor();
  },
);

scenario(
  "what could not follow a renamed effect is named",
  { ...grey, files: { ...grey.files, "mappings.json": "{" } },
  async (panel, server) => {
    await code(panel).waitFor();
    await panel.choose("File actions", "Rename effect…");
    await panel.enter("textbox", "Name", "silver");
    await panel.says(/Renamed, but the mappings keep the old name: mappings.json/);
    assert.equal(await active(server), "silver");
  },
);

scenario("a changed built-in file is marked, and restored", parts, async (panel, server) => {
  const tab = panel.find("tab", "lib/hash.wgsl");
  await tab.click();
  await code(panel, "lib/hash.wgsl").press("Control+Home");
  await panel.page.keyboard.type("// mine\n");
  await panel.says("Differs from the built-in file");
  assert.match(await tab.getAttribute("title"), /changed from the built-in file/);
  await panel.choose("File actions", "Restore the built-in file…");
  await panel.press("Restore");
  await becomes(() => tab.getAttribute("title"), "lib/hash.wgsl");
  await code(panel, "lib/hash.wgsl").waitFor();
  assert.doesNotMatch(await textOf(panel, "lib/hash.wgsl"), /mine/);
  assert.ok(!existsSync(server.path("shaders/lib/hash.wgsl")));
});

scenario(
  "a file parameter lists what fits, and takes an upload from a phone",
  { ...filter, device: PHONE },
  async (panel, server) => {
    const pick = async (name, buffer) => {
      const button = panel.find("button", "Upload a file for photo");
      const [chooser] = await Promise.all([panel.page.waitForEvent("filechooser"), button.tap()]);
      await chooser.setFiles({ name, buffer, mimeType: "application/octet-stream" });
    };
    await pick("part.stl", Buffer.from("solid"));
    await panel.says("part.stl does not fit here.");
    await pick("shot.tga", pixel(255, 0, 0));
    await panel.shows([1, 0, 0]);
    await drop(panel.find("textbox", "photo"), { "shot.tga": pixel(0, 255, 0) });
    await panel.shows([0, 1, 0]);
    assert.equal(await server.get("params/filter/photo"), "images/shot-2.tga");

    await panel.find("button", "Choices for photo").tap();
    await panel.find("menuitem", "images/shot.tga").waitFor();
    assert.equal(await panel.find("menuitem", "old/part.stl").count(), 0);
    await panel.find("menuitem", "images/shot.tga").tap();
    await panel.shows([1, 0, 0]);
  },
);

const CORNERS = Buffer.from(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]).buffer);
const GLTF = JSON.stringify({
  asset: { version: "2.0" },
  buffers: [{ uri: "data/scene%20one.bin", byteLength: 36 }],
  bufferViews: [{ buffer: 0, byteLength: 36 }],
  accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3", min: [0, 0, 0], max: [1, 1, 0] }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
  nodes: [{ mesh: 0 }],
  scenes: [{ nodes: [0] }],
});

scenario("a mesh is picked or dropped with the files that it names", sphere, async (panel, server) => {
  const tree = (folder) => readdirSync(server.path(folder), { recursive: true }).sort();
  const button = panel.find("button", "Upload a file for mesh");
  const [chooser] = await Promise.all([panel.page.waitForEvent("filechooser"), button.click()]);
  const picked = Object.entries({ "scene one.bin": CORNERS, "scene.gltf": GLTF, "license.txt": "" });
  await chooser.setFiles(picked.map(([name, bytes]) => ({ name, buffer: Buffer.from(bytes), mimeType: "" })));
  await becomes(() => server.get("params/cut/mesh"), "meshes/scene/scene.gltf");
  assert.deepEqual(tree("meshes/scene"), ["data", "data/scene one.bin", "scene.gltf"]);

  await drop(panel.picture, {
    "red.tga": pixel(255, 0, 0),
    "part.mtl": "newmtl paint\nmap_Kd maps/Red.tga",
    "part.obj": "mtllib part.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3",
  });
  await becomes(() => server.get("params/cut/mesh"), "meshes/part/part.obj");
  assert.deepEqual(tree("meshes/part"), ["maps", "maps/Red.tga", "part.mtl", "part.obj"]);
  assert.ok(!existsSync(server.path("images")));
});

scenario("meshes that name one texture each keep their own", sphere, async (panel, server) => {
  const dropMesh = (name, textures) =>
    drop(panel.picture, {
      ...textures,
      "part.mtl": "newmtl paint\nmap_Kd ../textures/x.tga",
      [`${name}.obj`]: "mtllib part.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3",
    });
  const textures = { red: pixel(255, 0, 0), blue: pixel(0, 0, 255) };
  for (const [name, texture] of Object.entries(textures)) {
    await dropMesh(name, { "x.tga": texture });
    await becomes(() => server.get("params/cut/mesh"), `meshes/${name}/${name}.obj`);
    assert.ok(existsSync(server.path(`meshes/${name}/_up/textures/x.tga`)));
  }
});

scenario("nothing that is dropped with a mesh is passed over in silence", sphere, async (panel, server) => {
  await drop(panel.picture, {
    "notes.json": "{}",
    "part.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
    "song.wav": "RIFF",
    "red.json": "{}",
    "red.frag": TOY,
    "normal.tga": pixel(0, 0, 255),
    "license.txt": "All yours.",
  });
  await panel.says(/part.obj.*Saved as sounds\/song.wav.*Left out: normal.tga, license.txt.*notes.json: /s);
  await becomes(() => active(server), "red");
  assert.equal(server.read("shaders/red.json"), "{}");
  assert.equal(await server.get("params/cut/mesh"), "meshes/part/part.obj");
});

scenario("what is dropped or pasted on the panel goes where it belongs", filter, async (panel, server) => {
  await drop(panel.picture, { "green.tga": pixel(0, 255, 0) });
  await panel.shows([0, 1, 0]);

  await drop(code(panel, "filter/effect.toml"), { "filter.txt": TOY });
  await becomes(() => textOf(panel, "filter-2.glsl"), TOY);
  await panel.shows([1, 0, 0]);
  assert.equal(server.read("shaders/filter/effect.toml"), filter.files["shaders/filter/effect.toml"]);

  const paste = async (target, text) => {
    await panel.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await target.press("Control+v");
  };
  await paste(panel.picture, GREY);
  await becomes(() => active(server), "pasted");
  assert.equal(server.read("shaders/pasted.wgsl"), GREY);
  await paste(panel.picture, "milk, eggs");
  await panel.says("not a shader");

  await panel.press("New effect");
  await paste(panel.find("textbox", "Paste a shader"), TOY.replace("1.0", "oops"));
  await panel.says("pasted-2 has a mistake to mend");
  await code(panel, "pasted-2.glsl").waitFor();
});

scenario(
  "on a phone, a broken arrival or a diagnostic opens its own file, though the editor has yet to load",
  { ...grey, device: PHONE },
  async (panel) => {
    await drop(panel.picture, { "torn.wgsl": `oops\n${GREY}` });
    await code(panel, "torn.wgsl").waitFor();
    await panel.page.reload();
    await panel.find("button", "shaders/torn.wgsl:1:1").tap();
    await code(panel, "torn.wgsl").waitFor();
  },
);

const rings = `#include "lib/hash.wgsl"\n${GREY}`;
const lone = { effect: "rings", files: { "rings.wgsl": rings }, flags: ["rings.wgsl"] };

scenario(
  "beside a lone file, a diagnostic leads into the library, and new effects run",
  lone,
  async (panel, server) => {
    server.write("shaders/lib/hash.wgsl", "oops");
    await panel.press("shaders/lib/hash.wgsl:1:1");
    await becomes(() => textOf(panel, "shaders/lib/hash.wgsl"), "oops");
    await panel.press("New effect");
    await panel.enter("textbox", "Name", "second");
    await becomes(() => active(server), "second");
    await code(panel, "shaders/second.wgsl").waitFor();
  },
);
