// A photo that fits its frame, and can be zoomed and dragged.

import { fill, h } from "../dom.js";
import { keepFocus } from "../keys.js";
import { pictureUrl } from "../pictures.js";

const MOST = 32;
const STEP = 1.6;
const PAN_PIXELS = 120;

export function zoomable(digest, description) {
  const image = h("img", { alt: description, draggable: "false" });
  const frame = h("div.zoom", image);
  let [scale, x, y, size] = [1, 0, 0, null];

  async function load(wanted) {
    if (size === wanted) return;
    size = wanted;
    try {
      const url = await pictureUrl(`${digest}/${wanted}`);
      if (size === wanted || !image.src) image.src = url;
    } catch (error) {
      fill(frame, h("p.missing", `This photo cannot be shown: ${error.message}`));
    }
  }

  function pan(right, down) {
    const { width, height } = frame.getBoundingClientRect();
    const fit = Math.min(width / image.naturalWidth, height / image.naturalHeight);
    const within = (offset, side, room) => {
      const slack = Math.max(0, (side * fit * scale - room) / 2) || 0;
      return Math.max(-slack, Math.min(slack, offset));
    };
    x = within(x + right, image.naturalWidth, width);
    y = within(y + down, image.naturalHeight, height);
    image.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    frame.classList.toggle("zoomed", scale > 1);
  }

  /** The point under the pointer stays where it is. */
  function zoom(factor, pointer) {
    const box = frame.getBoundingClientRect();
    const atX = pointer ? pointer.clientX - box.left - box.width / 2 : 0;
    const atY = pointer ? pointer.clientY - box.top - box.height / 2 : 0;
    const change = Math.max(1, Math.min(MOST, scale * factor)) / scale;
    scale *= change;
    pan((atX - x) * (1 - change), (atY - y) * (1 - change));
    if (scale > 1) load("full");
  }

  frame.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 400), event);
  });
  image.addEventListener("dblclick", (event) => zoom(scale > 1 ? 0 : 3, event));
  image.addEventListener("pointerdown", (event) => image.setPointerCapture(event.pointerId));
  image.addEventListener(
    "pointermove",
    (event) => event.buttons && pan(event.movementX, event.movementY),
  );

  const zooms = [
    { key: "-", label: "Zoom out", sign: "−", repeats: true, run: () => zoom(1 / STEP) },
    { key: "0", label: "Fit the photo", sign: "Fit", run: () => zoom(0) },
    { key: "+", also: "=", label: "Zoom in", sign: "+", repeats: true, run: () => zoom(STEP) },
  ];
  const pans = Object.entries({ Left: [1, 0], Right: [-1, 0], Up: [0, 1], Down: [0, -1] }).map(
    ([side, [right, down]]) => ({
      key: `Shift+Arrow${side}`,
      label: side === "Right" ? "Pan, with any arrow" : null,
      repeats: true,
      run: () => pan(right * PAN_PIXELS, down * PAN_PIXELS),
    }),
  );
  const control = ({ label, sign, run }) =>
    h("button", { "aria-label": label, onclick: run, onmousedown: keepFocus }, sign);
  frame.append(h("div.zoom-controls", zooms.map(control)));
  load("large");
  return { element: frame, commands: [...zooms, ...pans] };
}
