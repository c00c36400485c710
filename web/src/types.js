// The shapes of what the server sends.

/**
 * A parameter's value, whose shape only its schema knows.
 * @typedef {any} Value
 */

/**
 * @typedef {{
 *   type?: string,
 *   description?: string,
 *   default?: Value,
 *   minimum?: number,
 *   maximum?: number,
 *   enum?: string[],
 *   examples?: string[],
 *   properties?: Record<string, Schema>,
 *   items?: Schema,
 *   minItems?: number,
 *   maxItems?: number,
 *   "x-control": "number" | "vector" | "color" | "toggle" | "choice" | "file" | "group" | "list",
 *   "x-step"?: number,
 *   "x-handle"?: "position" | "radius" | "size" | "width" | "angle" | "velocity",
 *   "x-accepts"?: string,
 *   "x-place"?: string,
 *   "x-when"?: Record<string, string[]>,
 *   "x-resets"?: boolean,
 *   "x-button"?: boolean,
 * }} Schema
 */

/** What a control is for. `path` is its address. @typedef {{name: string, path: string, schema: Schema}} Parameter */

/**
 * @typedef {object} Status
 * @property {string} adapter
 * @property {string} effect
 * @property {string[]} running Every effect in the picture.
 * @property {boolean} fading Whether a cross-fade is under way.
 * @property {boolean} reads_keys Whether a shader reads the keyboard.
 * @property {string | null} recording The file that is being recorded to.
 * @property {[number, number]} size
 * @property {number} time
 * @property {boolean} paused
 * @property {number} speed
 * @property {number} drawn Frames since the start.
 * @property {number} fps
 * @property {Place[]} watches The statements that `/// @watch` marks.
 * @property {{name: string, ms: number}[]} passes
 * @property {number[] | null} view From the world to clip space, column by column.
 * @property {Record<string, {moved?: Record<string, Value>, carried?: Record<string, number[]>}>} scenes By path,
 *   `moved` says where things are now, and `carried` gives the matrix from their own frame to the world.
 */

/**
 * @typedef {object} Diagnostic
 * @property {string} effect
 * @property {string} file From the project's root.
 * @property {number} line
 * @property {number} column In characters, from 1.
 * @property {number} length
 * @property {string} source
 * @property {"error" | "warning"} severity
 * @property {string} message
 * @property {string[]} notes
 */

/** @typedef {{name: string, description: string, builtin: boolean, files: string[]}} Effect */
/** @typedef {{name: string, targets: string[], ms: number}} Pass */
/** @typedef {{name: string, size: [number, number], format: string}} Target */
/** @typedef {{status: number, detail: string}} Problem */
/** @typedef {{path: string, value: Value}} Change */

/** @typedef {{file: string, line: number, column: number, end_line?: number, end_column?: number}} Place */
/** @typedef {Pick<Diagnostic, "file" | "line" | "column" | "length" | "source">} Located */
/** @typedef {Located & {pass: string, pixels: number, found: "NaN" | "Infinity" | "read", step?: number}} Culprit */
/** @typedef {{pixel: number[], count: number, values: (number | string | boolean | (number | string | boolean)[])[]}} Trace */

/**
 * How to read a picture from inside a shader.
 * @typedef {Partial<Located> & {
 *   type: string,
 *   pass: string,
 *   range: [number, number] | null,
 *   scale: [number, number],
 *   palette: "signed" | "logarithmic" | "channels" | "heat",
 *   nan: number,
 *   infinite: number,
 *   unreached: number,
 * }} Legend
 */

/** A driver's: one, or one for each component. @typedef {string | string[]} Formulas */
/** @typedef {{from: string, to: string, value?: Value}} Mapping */

/**
 * @typedef {object} Heard
 * @property {{level: number, bass: number, mid: number, high: number, onset: number}} audio
 * @property {{phase: number, count: number, bpm: number}} beat
 * @property {number[]} spectrum From the lowest band up, each from 0 to 255.
 * @property {boolean} is_tempo_set
 * @property {string | null} source
 */

/**
 * The WebSocket's messages by type. `open`, `close` and `preview` stand for its own events.
 * @typedef {object} Messages
 * @property {undefined} open
 * @property {undefined} close
 * @property {Blob} preview
 * @property {{controls_only: boolean, visitors_may?: string[]}} hello
 * @property {{effects: Effect[]}} effects
 * @property {Status} status
 * @property {{effect: string, schema: Schema, values: Value, defaults: Value, destination?: Value}} schema
 * @property {{effect: string, changes: Change[], destination?: Change[]}} change
 * @property {{diagnostics: Diagnostic[]}} diagnostics
 * @property {Heard} signals
 * @property {{drivers: Record<string, Record<string, Formulas>>}} drivers
 * @property {{changes: Record<string, Change[]>}} driven
 * @property {{mappings: Mapping[]}} mappings
 * @property {{paths: string[]}} files
 * @property {{effect: string}} presets
 * @property {{id: number, index?: number}} done
 * @property {{id?: number, problem: Problem}} problem
 */

export {};
