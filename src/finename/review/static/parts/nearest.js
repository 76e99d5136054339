// A strip of the photos that look most like one.

import { fill, h } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { openPhoto } from "../router.js";
import { get } from "../server.js";
import { unit } from "../words.js";

const PLACES = 8;

export function nearestStrip(digest) {
  const title = `Nearest ${unit()}s`;
  const cell = (picture, name) => [picture, h("span.clipped", name)];
  // Blanks hold the strip's height, so that the photo above it does not jump.
  const blanks = Array.from({ length: PLACES }, () =>
    h("div.cell", cell(h("span.picture"), "\u00a0")),
  );
  const strip = h("div.nearest", { role: "group", "aria-label": title }, blanks);
  const link = (photo) =>
    h(
      "button.cell",
      { title: photo.name, onclick: () => openPhoto(photo.digest) },
      cell(thumbnail(photo.digest), photo.name),
    );
  get(`photos/${digest}/nearest`).then((photos) => fill(strip, photos.map(link)));
  return [h("h2", title), strip];
}
