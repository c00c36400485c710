// What can be chosen for each kind of export.

import { status } from "../state/session.js";
import { h } from "../ui/dom.js";

/** @import { Value } from "../types.js" */

const MAX_SIDE = 8192;
const WITH_ALPHA = ["png", "exr", "webm", "mov"];
/** A GIF plays no faster. */
const MAX_GIF_FPS = 50;

const SIZES = {
  "720p": [1280, 720],
  "1080p": [1920, 1080],
  "4K": [3840, 2160],
  "8K": [7680, 4320],
  Square: [1080, 1080],
  Upright: [1080, 1920],
};

/** @param {Record<string, string | number>} values By their labels. */
const select = (values) =>
  h("select", {}, ...Object.entries(values).map(([label, value]) => h("option", { value }, label)));

/** @param {import("../ui/dom.js").Attributes} attributes */
const number = (attributes) =>
  h("input", { type: "number", inputmode: "decimal", min: 0, step: "any", ...attributes });

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
function row(label, control) {
  control.setAttribute("aria-label", label);
  return h("label", {}, label, control);
}

/** @param {HTMLInputElement} input */
const unlessEmpty = (input) => (input.value === "" ? undefined : input.valueAsNumber);

function sizeFields() {
  const sizes = Object.entries({ "As shown": SIZES["1080p"], ...SIZES });
  const named = select({
    ...Object.fromEntries(sizes.map(([name, size]) => [name, size.join()])),
    Other: "",
  });
  const sides = ["Width", "Height"].map((label) =>
    number({ "aria-label": label, min: 1, max: MAX_SIDE, step: 1, required: true }),
  );
  const read = () => sides.map((side) => side.valueAsNumber);
  const showNamed = () => {
    for (const [axis, side] of named.value.split(",").entries()) sides[axis].value = side;
  };
  named.addEventListener("input", () => (named.value ? showNamed() : sides[0].select()));
  // The window may be resized while the dialog is kept.
  status.watch((now) => {
    if (now) named.options[0].value = now.size.join();
    if (named.selectedIndex === 0 && named.value !== read().join()) showNamed();
  });
  const oninput = () => {
    named.value = [...named.options].some(({ value }) => value === read().join()) ? read().join() : "";
  };
  const pixels = h("span", { class: "sides", oninput }, sides[0], "×", sides[1]);
  return { rows: [row("Size", named), h("label", {}, "Pixels", pixels)], read };
}

/** @param {boolean} isClip */
export function renderFields(isClip) {
  const format = select(
    isClip
      ? { MP4: "mp4", WebM: "webm", "ProRes 4444": "mov", GIF: "gif" }
      : { PNG: "png", JPEG: "jpg", EXR: "exr" },
  );
  const size = sizeFields();
  const time = number({ placeholder: "Now" });
  const seconds = number({ value: 5, max: 600, required: true });
  const fps = number({ value: 60, min: 1, max: 120, required: true });
  const seamless = number({ placeholder: "None" });
  const supersample = select({ Off: 1, "2 × 2": 2, "3 × 3": 3, "4 × 4": 4 });
  const blur = select({ Off: 1, "4 samples": 4, "8 samples": 8, "16 samples": 16, "32 samples": 32 });
  const alpha = h("input", { type: "checkbox", role: "switch" });
  format.addEventListener("input", () => {
    alpha.disabled = !WITH_ALPHA.includes(format.value);
    if (format.value === "gif") fps.valueAsNumber = Math.min(fps.valueAsNumber, MAX_GIF_FPS);
  });
  alpha.disabled = !WITH_ALPHA.includes(format.value);

  const timing = isClip
    ? [
        row("Start (s)", time),
        row("Length (s)", seconds),
        row("Frame rate", fps),
        row("Loop blend (s)", seamless),
      ]
    : [row("Time (s)", time)];
  const quality = [row("Supersampling", supersample), row("Motion blur", blur), row("Alpha", alpha)];
  /** @returns {Value} */
  const read = () => ({
    format: format.value,
    size: size.read(),
    time: unlessEmpty(time),
    alpha: alpha.checked && !alpha.disabled,
    supersample: Number(supersample.value),
    motion_blur: Number(blur.value),
    ...(isClip && {
      seconds: seconds.valueAsNumber,
      fps: fps.valueAsNumber,
      seamless: unlessEmpty(seamless),
    }),
  });
  const note = h("p", { class: "note" }, "Simulations start again, up to 10 s earlier.");
  return { rows: [row("Format", format), ...size.rows, ...timing, ...quality, note], read };
}

export function shaderFields() {
  const language = select({ WGSL: "wgsl", GLSL: "glsl", HLSL: "hlsl", Metal: "msl" });
  const note = h("p", { class: "note" }, "A file for each pass, with the present values listed at its head.");
  return { rows: [row("Language", language), note], read: () => language.value };
}
