// Why a photo has its label and not its runner-up: regions, matching parts and traits.

import { fill, h } from "../dom.js";
import { pictureUrl } from "../pictures.js";
import { get } from "../server.js";
import { percent, unit } from "../words.js";
import { showDialog } from "./dialog.js";

const MARKS = { supported: "good", contradicted: "bad", "not visible": "plain" };
const MOST_SHADE = 170;

/** A photo with numbered boxes. Those of one number show the same part in each photo. */
function marked(digest, description, boxes, overlay) {
  const image = h("img", { alt: description });
  pictureUrl(`${digest}/large`).then((url) => (image.src = url));
  const frame = ([left, top, right, bottom], place) => {
    const box = h("span.box", h("b", `${place + 1}`));
    box.style.inset = [top, 1 - right, 1 - bottom, left]
      .map((share) => `${100 * share}%`)
      .join(" ");
    return box;
  };
  return h("div.marked", image, overlay, boxes.map(frame));
}

/** Darkens what does not speak for the label. */
function shade(heat) {
  const canvas = h("canvas", { width: heat[0].length, height: heat.length });
  const pixels = heat.flat().flatMap((warmth) => [0, 0, 0, MOST_SHADE * (1 - warmth) ** 2]);
  canvas
    .getContext("2d")
    .putImageData(new ImageData(Uint8ClampedArray.from(pixels), canvas.width), 0, 0);
  return canvas;
}

function contender({ class_id: id, name, confidence, exemplars }, traits) {
  const trait = (each) =>
    h("li.caption", h("span.clipped", each.trait), h(`span.badge.${MARKS[each.mark]}`, each.mark));
  const exemplar = ({ photo, matches }) => marked(photo.photo_id, photo.file, matches);
  return h(
    "section",
    h(
      "div.caption",
      h("h3.clipped", name),
      confidence !== null && h("span.faint", percent(confidence)),
    ),
    exemplars.length
      ? h("div.matches", exemplars.map(exemplar))
      : h("p.faint", `No other ${unit()}`),
    h("ul", traits?.separating.filter((each) => each.class_id === id).map(trait)),
  );
}

function explanation(found) {
  const sentences = [...found.summary, ...found.notes].map((each) => h("p", each));
  return h(
    "div.evidence",
    h(
      "section",
      h("h3", `This ${unit()}`),
      marked(found.photo_id, found.file, found.regions, shade(found.heat)),
      sentences,
    ),
    h(
      "div.stack",
      [found.label, found.against].map((each) => contender(each, found.traits)),
    ),
  );
}

export function showEvidence(photo) {
  const [seconds, started] = [h("p.faint", { role: "timer" }, "0 s"), Date.now()];
  const waiting = h(
    "div.empty",
    h("p.faint", "Looking at the photo. The first time, the models must load."),
    h("progress", { "aria-label": "Computing the evidence" }),
    seconds,
  );
  const clock = setInterval(() => {
    fill(seconds, `${Math.round((Date.now() - started) / 1000)} s`);
    if (!seconds.isConnected) clearInterval(clock);
  }, 1000);
  const body = h("div.scroller", { tabindex: 0, role: "group", "aria-label": "Evidence" }, waiting);
  get(`photos/${photo.digest}/evidence`).then(
    (found) => fill(body, explanation(found)),
    (error) => fill(body, h("p.empty", { role: "alert" }, error.message)),
  );
  return showDialog(`Why ${photo.name}?`, "wide", () => ({ body, focus: () => body.focus() }));
}
