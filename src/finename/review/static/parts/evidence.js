// What a photo's label rests on: the boxes that were blurred as a test, and their closest patches.

import { fill, h } from "../dom.js";
import { pictureUrl } from "../pictures.js";
import { get } from "../server.js";
import { unit } from "../words.js";
import { showDialog } from "./dialog.js";

function marked(image, boxes) {
  const frame = ([left, top, right, bottom], place) => {
    const box = h("span.box", h("b", `${place + 1}`));
    box.style.inset = [top, 1 - right, 1 - bottom, left]
      .map((share) => `${100 * share}%`)
      .join(" ");
    return box;
  };
  return h("div.marked", image, boxes.map(frame));
}

function exemplar({ photo, matches }) {
  const image = h("img", { alt: photo.file });
  pictureUrl(`${photo.photo_id}/large`).then((url) => (image.src = url));
  return marked(image, matches);
}

function contender({ name, exemplars }) {
  return h(
    "section",
    h("h3.clipped", `Labelled ${name}`),
    exemplars.length
      ? h("div.matches", exemplars.map(exemplar))
      : h("p.faint", `No other ${unit()} stands for this class.`),
  );
}

function explanation(found) {
  const [onLabel, ...onPicture] = found.summary;
  return h(
    "div.evidence",
    h(
      "section",
      h("h3", `This ${unit()}`),
      marked(h("img", { alt: found.file, src: found.picture }), found.regions),
      [onLabel, ...found.notes, ...onPicture].map((each) => h("p", each)),
    ),
    h(
      "div.stack",
      [found.label, found.against].map(contender),
      found.regions.length > 0 &&
        h("p.faint", "Each box is the patch most like that of its number. It may be another part."),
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
