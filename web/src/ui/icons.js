// Line drawings on a grid of 16.

const PATHS = {
  play: "M4.5 2.8v10.4L13 8z",
  pause: "M5.2 3v10M10.8 3v10",
  step: "M3.5 3.5v9L10 8zM12.8 3.5v9",
  rewind: "M12.5 3.5v9L6 8zM3.2 3.5v9",
  record: "M8 3.8a4.2 4.2 0 1 0 0 8.4a4.2 4.2 0 1 0 0-8.4",
  camera: "M2 5h2.6L6 3h4l1.4 2H14v8H2zM8 6.7a2.2 2.2 0 1 0 0 4.4a2.2 2.2 0 1 0 0-4.4",
  expand: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  screen: "M2 3h12v8H2zM8 11v2.5M5.5 13.5h5",
  handles: "M8 4.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 1 0 0-7M8 1.5v3M8 11.5v3M1.5 8h3M11.5 8h3",
  code: "M5.5 4L1.8 8l3.7 4M10.5 4l3.7 4l-3.7 4",
  plus: "M8 3v10M3 8h10",
  upload: "M8 10.5v-8M4.8 5.5L8 2.3l3.2 3.2M2.5 10.5v3h11v-3",
  download: "M8 2.3v8M4.8 7.3L8 10.5l3.2-3.2M2.5 10.5v3h11v-3",
  pin: "M6 2.5h4M6.7 2.5v4L4.5 9.5h7L9.3 6.5v-4M8 9.5v4.5",
  minus: "M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  undo: "M5.5 3L2.5 6l3 3M2.5 6h7.3a3.5 3.5 0 0 1 0 7H7",
  redo: "M10.5 3l3 3l-3 3M13.5 6H6.2a3.5 3.5 0 0 0 0 7H9",
  more: "M3.3 8h.4M7.8 8h.4M12.3 8h.4",
  down: "M4.5 6.3L8 9.8l3.5-3.5",
  left: "M9.8 3.5L5.3 8l4.5 4.5",
  right: "M6.2 3.5L10.7 8l-4.5 4.5",
};

/**
 * An SVG element that holds one empty path, and stretches to fill its box.
 * @param {string} viewBox
 */
export function pathDrawing(viewBox) {
  const namespace = "http://www.w3.org/2000/svg";
  const drawing = document.createElementNS(namespace, "svg");
  drawing.setAttribute("viewBox", viewBox);
  drawing.setAttribute("preserveAspectRatio", "none");
  drawing.setAttribute("aria-hidden", "true");
  return { drawing, path: drawing.appendChild(document.createElementNS(namespace, "path")) };
}

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const { drawing, path } = pathDrawing("0 0 16 16");
  path.setAttribute("d", PATHS[name]);
  return drawing;
}
