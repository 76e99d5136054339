// A photo that fits its frame, and can be zoomed and dragged.

import { fill, h } from "../dom.js";
import { keepFocus } from "../keys.js";
import { pictureUrl } from "../pictures.js";

const MOST = 32;
const STEP = 1.6;
const PAN_PIXELS = 120;
// How much of the frame a box fills, when it is zoomed to.
const BOX_FILL = 0.6;

/** `from` is an earlier `place()` to start at. The `layer` lies exactly over the photo. */
export function zoomable(digest, description, from = { scale: 1, x: 0, y: 0 }) {
  const image = h("img", { alt: description, draggable: "false" });
  const layer = h("div.layer", { hidden: true });
  const frame = h("div.zoom", image, layer);
  let [{ scale, x, y }, size] = [from, null];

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
    if (!image.naturalWidth || !frame.isConnected) return;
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
    const [across, tall] = [image.naturalWidth * fit * scale, image.naturalHeight * fit * scale];
    Object.assign(layer.style, {
      left: `${(width - across) / 2 + x}px`,
      top: `${(height - tall) / 2 + y}px`,
      width: `${across}px`,
      height: `${tall}px`,
    });
    layer.hidden = false;
  }

  /** As shares of the photo, from its top left. */
  function shareAt({ clientX, clientY }) {
    const { left, top, width, height } = layer.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  function fitBox([left, top, width, height]) {
    if (scale > 1 || layer.hidden) return zoom(0);
    const [room, photo] = [frame, layer].map((each) => each.getBoundingClientRect());
    const most = Math.min(room.width / photo.width / width, room.height / photo.height / height);
    zoom(BOX_FILL * most);
    const offset = (start, length, side) => (0.5 - start - length / 2) * side * scale;
    pan(offset(left, width, photo.width), offset(top, height, photo.height));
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
  image.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (buttons && !frame.classList.contains("drawing")) pan(movementX, movementY);
  });
  image.addEventListener("load", () => pan(0, 0));
  new ResizeObserver(() => pan(0, 0)).observe(frame);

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
  load(scale > 1 ? "full" : "large");
  const place = () => ({ scale, x, y });
  return { element: frame, image, layer, commands: [...zooms, ...pans], place, shareAt, fitBox };
}
