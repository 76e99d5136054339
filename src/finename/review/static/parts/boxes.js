// A subject in its frame: the boxes over the photo, its crop, and drawing a box with the pointer.

import { fill, h } from "../dom.js";
import { keepFocus } from "../keys.js";
import { notify } from "../notices.js";
import { picture } from "../pictures.js";
import { zoomable } from "./zoom.js";

// A shorter drag is a click.
const LEAST_PIXELS = 6;
// Above this, a box has no room for its name on top.
const TOP_EDGE = 0.06;
// A larger box shows better in its frame than in a crop beside it.
const SMALL = 0.35;

function placed(element, box) {
  const [left, top, width, height] = box.map((share) => `${100 * share}%`);
  Object.assign(element.style, { left, top, width, height });
  return element;
}

/** The cards of the subjects that share a frame with `photo`, its own among them. */
export const inFrameOf = (photo) =>
  (photo.burst?.find((frame) => frame[0].frame === photo.frame) ?? [photo]).map((each) =>
    each.digest === photo.digest ? photo : each,
  );

export const standingBoxes = (cards) => cards.filter((each) => each.box && !each.isDeleted);

/** Outlines alone, for a small picture of a frame. */
export const outlines = (cards) =>
  standingBoxes(cards).map((each) => placed(h("span.subject"), each.box));

export const crop = (photo) =>
  photo.box &&
  Math.max(photo.box[2], photo.box[3]) < SMALL &&
  h("div.crop", picture(photo.digest, "medium"));

/**
 * The zoomable frame of `photo`. `choose(card)` is called for a click on another box, and
 * `drawn(edges)` for a new one, which shows until that has resolved. Both may be left out.
 */
export function framed(photo, description, { choose, drawn, from } = {}) {
  const zoom = zoomable(photo.frame, description, from);
  const boxes = h("div.subjects");
  let shown = [];
  zoom.layer.append(boxes);

  function box(each) {
    const [name, isOwn] = [each.isDeleted ? "deleted" : each.name, each.digest === photo.digest];
    const tag =
      choose && !isOwn
        ? h("button.tag", { onclick: () => choose(each), onmousedown: keepFocus }, name)
        : name && h("span.tag", name);
    const element = h("div.subject", { "aria-current": isOwn && "true" }, tag);
    element.classList.toggle("checked", Boolean(each.answers?.length));
    element.classList.toggle("deleted", Boolean(each.isDeleted));
    element.classList.toggle("high", each.box[1] < TOP_EDGE);
    element.classList.toggle("far", each.box[0] > 0.7);
    return placed(element, each.box);
  }

  function show(now) {
    const isShown = (each) => each.box && (!each.isDeleted || each.digest === now.digest);
    shown = inFrameOf(now).filter(isShown);
    fill(boxes, shown.map(box));
  }

  /** The smallest, since a large box may lie around it. */
  function chooseAt([x, y]) {
    const holds = ({ box: [left, top, width, height] }) =>
      x >= left && x <= left + width && y >= top && y <= top + height;
    const area = ({ box }) => box[2] * box[3];
    const [smallest] = shown.filter(holds).sort((a, b) => area(a) - area(b));
    if (smallest && smallest.digest !== photo.digest) choose?.(smallest);
  }

  const { image, element } = zoom;
  const isArmed = () => element.classList.contains("drawing");
  let drag = null;

  function edgesTo(event) {
    const [[x0, y0], [x1, y1]] = [drag.start, zoom.shareAt(event)];
    const edges = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
    return edges.map((edge) => Math.max(0, Math.min(1, edge)));
  }

  image.addEventListener("pointerdown", (event) => {
    if (event.button || !image.naturalWidth) return;
    // A photo that fits its frame cannot be panned, so there a drag needs no key to draw.
    const draws = drawn && (isArmed() || zoom.place().scale === 1);
    drag = { down: event, start: zoom.shareAt(event), sketch: draws && h("div.subject.sketch") };
  });
  image.addEventListener("pointermove", (event) => {
    if (!drag?.sketch) return;
    const [left, top, right, bottom] = edgesTo(event);
    zoom.layer.append(placed(drag.sketch, [left, top, right - left, bottom - top]));
  });
  image.addEventListener("pointercancel", () => {
    if (drag?.sketch) drag.sketch.remove();
    drag = null;
  });
  image.addEventListener("pointerup", async (event) => {
    if (!drag) return;
    const [{ down, start, sketch }, edges] = [drag, edgesTo(event)];
    const moved = [event.clientX - down.clientX, event.clientY - down.clientY].map(Math.abs);
    drag = null;
    if (Math.max(...moved) < LEAST_PIXELS) chooseAt(start);
    else if (sketch && Math.min(...moved) >= LEAST_PIXELS) {
      element.classList.remove("drawing");
      // Or the browser takes this very release for a click outside the dialog that follows.
      await new Promise((resolve) => setTimeout(resolve));
      if (edges[0] < edges[2] && edges[1] < edges[3]) await drawn(edges);
    }
    if (sketch) sketch.remove();
  });

  const draw = {
    key: "d",
    label: "Draw a box",
    run() {
      const isOn = element.classList.toggle("drawing");
      notify(isOn ? "Drag a box around what was missed" : "No box is drawn");
    },
  };
  const looks = photo.box
    ? [
        { key: "f", label: "Zoom to the box, and back", run: () => zoom.fitBox(photo.box) },
        { key: "h", label: "Hide or show the boxes", run: () => (boxes.hidden = !boxes.hidden) },
      ]
    : [];
  const giveUp = { key: "Escape", run: draw.run };
  show(photo);
  return {
    element,
    show,
    draw,
    place: zoom.place,
    commands: () => [...(isArmed() ? [giveUp] : []), ...looks, ...zoom.commands],
  };
}
