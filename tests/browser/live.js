// Sound, drivers and mappings.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { kinds } from "./support/effects.js";
import { becomes, eventually, nears, scenario } from "./support/panel.js";

const RATE = 44_100;
const STEP = RATE / 60;
const STEPS = 24;

/** A chord that fades, over noise. */
const SAMPLES = Int16Array.from({ length: RATE }, (_, index) => {
  const time = index / RATE;
  const chord = [55, 440, 1234.5, 7000].reduce((sum, hertz) => sum + Math.sin(2 * Math.PI * hertz * time), 0);
  return 4000 * chord * Math.exp(-12 * (time % 0.25)) + 600 * ((Math.sin(index) * 43758.5) % 1 || 0);
});

function wav(samples) {
  const head = Buffer.from("RIFF....WAVEfmt ....................data....");
  const words = {
    4: 36 + samples.byteLength,
    16: 16,
    20: 0x10001,
    24: RATE,
    28: 2 * RATE,
    32: 0x100002,
    40: samples.byteLength,
  };
  for (const [at, word] of Object.entries(words)) head.writeUInt32LE(word, Number(at));
  return Buffer.concat([head, Buffer.from(samples.buffer)]);
}

const files = {
  "chord.wav": wav(SAMPLES),
  "shaders/scope.glsl": `
    /// @range(0, 1) @default(0.25)
    uniform float glow;
    /// @default(audio)
    uniform sampler2D sound;
    void mainImage(out vec4 color, vec2 pixel) {
      // Four rows of 128 texels for the spectrum, and four for the wave.
      int at = int(pixel.y) * 128 + int(pixel.x);
      color = vec4(texelFetch(sound, ivec2(at % 512, at / 512 % 2), 0).r, glow, 0, 1);
    }`,
};
const setting = { effect: "scope", files, flags: ["--paused", "--audio", "chord.wav", "--osc", "0"] };

scenario("the audio texture is what an AnalyserNode gives", setting, async (panel, server) => {
  await server.call("POST", "clock/step", { frames: STEPS });
  const [ours, theirs] = await panel.page.evaluate(
    async ({ samples, rate, step, steps }) => {
      // A context stops only at multiples of 128 samples, so each step's 2,048 are laid end to end.
      const context = new OfflineAudioContext(1, 2048 * (steps + 1), rate);
      const buffer = context.createBuffer(1, context.length, rate);
      const sample = (at) => (samples[(Math.floor(at / 2048) + 1) * step - 2048 + (at % 2048)] ?? 0) / 32768;
      buffer.copyToChannel(
        Float32Array.from({ length: 2048 * steps }, (_, at) => sample(at)),
        0,
      );
      const [source, analyser] = [new AudioBufferSourceNode(context, { buffer }), context.createAnalyser()];
      source.connect(analyser).connect(context.destination);
      source.start();
      const [spectrum, wave] = [new Uint8Array(512), new Uint8Array(512)];
      for (let done = 1; done <= steps; done++) {
        context.suspend((2048 * done - 0.5) / rate).then(() => {
          analyser.getByteFrequencyData(spectrum);
          analyser.getByteTimeDomainData(wave);
          context.resume();
        });
      }
      await context.startRendering();

      const frame = await createImageBitmap(await (await fetch("api/frame.png")).blob());
      const canvas = new OffscreenCanvas(frame.width, frame.height).getContext("2d");
      canvas.drawImage(frame, 0, 0);
      const red = (at) =>
        canvas.getImageData(at % 128, frame.height - 1 - Math.floor(at / 128), 1, 1).data[0];
      return [Array.from({ length: 1024 }, (_, at) => red(at)), [...spectrum, ...wave]];
    },
    { samples: [...SAMPLES], rate: RATE, step: STEP, steps: STEPS },
  );
  assert.ok(new Set(theirs.slice(0, 512)).size > 50 && new Set(theirs.slice(512)).size > 10);
  const worst = Math.max(...ours.map((byte, at) => Math.abs(byte - theirs[at])));
  // One machine's transform may round a byte the other way.
  assert.ok(worst <= 1, `they differ by ${worst}`);
});

scenario("a control is driven, and shows both its values", setting, async (panel, server) => {
  await server.call("POST", "clock/step", { frames: 16 });
  await panel.choose("Options for glow", "Drive…");
  await panel.enter("textbox", "Formula", "audio.bas");
  await panel.says("did you mean `audio.bass`?");
  await panel.press("Bass");
  await panel.press("Drive");
  await becomes(() => server.get("drivers/scope"), { glow: "value + 0.25 * audio.bass" });
  const { audio } = await server.get("signals");
  assert.ok(audio.bass > 0.3);
  await nears(
    async () => Number(await panel.find("status", "glow now").textContent()),
    0.25 + 0.25 * audio.bass,
    0.001,
  );
  assert.equal(await panel.find("spinbutton", "glow").inputValue(), "0.25");

  await panel.find("tab", "Live").click();
  await panel.says("Hearing chord.wav");
  await nears(() => panel.find("meter", "audio.bass").evaluate(({ value }) => value), audio.bass, 1e-6);
  await panel.press("Remove glow");
  await becomes(() => server.get("drivers/scope"), {});
});

scenario(
  "a vector's control shows, replaces and stops its components' drivers",
  kinds,
  async (panel, server) => {
    const drivers = () => server.get("drivers/kinds");
    const driveParts = async () => {
      await server.call("PUT", "drivers/kinds", { "axis.x": "sin(time)", "axis.z": "cos(time)" });
      await panel.find("button", "sin(time), cos(time)").waitFor();
    };
    await driveParts();
    await panel.choose("Options for axis", "Drive…");
    await panel.enter("textbox", "Formula for x", "time");
    await becomes(drivers, { axis: ["time", "value", "cos(time)"] });
    await driveParts();
    await panel.choose("Options for axis", "Stop driving");
    await becomes(drivers, {});
  },
);

scenario("a control learns the next fader that moves", setting, async (panel, server) => {
  const port = Number(/OSC on UDP \S+:(\d+)/.exec(server.log)[1]);
  const fader = createSocket("udp4").unref();
  const slide = () => {
    for (const position of ["\x3f\0\0\0", "\x3f\x40\0\0"])
      fader.send(Buffer.from(`/a\0\0,f\0\0${position}`, "latin1"), port, "127.0.0.1");
  };
  await server.call("POST", "mappings", { from: "osc:/a", to: "beat/tap" });
  await panel.choose("Options for glow", "Learn…");
  await eventually(async () => {
    slide();
    assert.equal(await server.get("params/scope/glow"), 0.75);
  });
  await panel.says("osc:/a now plays glow, in place of beat/tap.");
  await panel.find("tab", "Live").click();
  await panel.press("Remove osc:/a");
  await becomes(() => server.get("mappings"), []);
});

scenario(
  "on a slow link, a double click removes one mapping",
  { ...setting, linked: true },
  async (panel, server) => {
    for (const from of ["osc:/a", "osc:/b"])
      await server.call("POST", "mappings", { from, to: "params/scope/glow" });
    await panel.find("tab", "Live").click();
    const button = panel.find("button", "Remove osc:/a");
    await panel.find("button", "Remove osc:/b").waitFor();
    await panel.link.holding("up", () => button.dblclick());
    await button.waitFor({ state: "detached" });
    await panel.settle();
    assert.deepEqual(
      (await server.get("mappings")).map(({ from }) => from),
      ["osc:/b"],
    );
  },
);
