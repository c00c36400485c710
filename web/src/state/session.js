// What the server says about itself.

import { latest } from "../server/socket.js";

/** @import { Status } from "../types.js" */

export const status = latest("status", (status) => status, /** @type {Status | null} */ (null));
/** The active effect's name. */
export const effect = latest("status", ({ effect }) => effect, "");
export const effects = latest("effects", ({ effects }) => effects, []);
export const diagnostics = latest("diagnostics", ({ diagnostics }) => diagnostics, []);
/** Whether files and presets are closed to writing; `null` until the server has said. */
export const controlsOnly = latest(
  "hello",
  ({ controls_only }) => controls_only,
  /** @type {boolean | null} */ (null),
);

export const activeEffect = () => effects.value.find(({ name }) => name === effect.value);
