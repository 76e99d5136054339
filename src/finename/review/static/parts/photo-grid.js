// Photos in a grid, each with what has been said of it.

import { h } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { post } from "../server.js";
import { answerText, percent } from "../words.js";
import { Grid } from "./grid.js";

/** Where a label stands, in a word or a figure. */
export function badge(photo) {
  if (photo.isDisputed) return h("span.badge.bad", "disputed");
  if (photo.isDeleted) return h("span.badge", "deleted");
  if (photo.status === "unknown") return h("span.badge.warn", "unknown");
  if (!photo.answers.length) {
    return h(photo.isDoubted ? "span.badge.warn" : "span.badge", percent(photo.confidence));
  }
  const isOpen = photo.answers.every((answer) => answer.names.length > 1);
  return h("span.badge.good", isOpen ? "either" : "checked");
}

export function tile(photo, caption = photo.name) {
  const picture = thumbnail(photo.digest);
  // What was missed may be at the very edge.
  picture.classList.toggle("whole", photo.isVacant);
  const unboxed = photo.isVacant && !photo.isNothing && h("span.badge", "no box");
  return [picture, h("span.caption", h("span.clipped", caption), unboxed, badge(photo))];
}

/** In the grid of one class, a photo goes by its file until it leaves. */
export function memberTile(photo, classId) {
  const isMember = photo.classId === classId;
  const isFiled = isMember || photo.isDeleted;
  return tile(photo, isFiled ? photo.file.split("/").at(-1) : h("b", `→ ${photo.name}`));
}

export function answerList(photo) {
  const line = (answer) =>
    h("span.clipped", h("span.faint", `${answer.reviewer}: `), answerText(answer));
  return h("span.said", photo.answers.map(line));
}

export const byDigest = (photos) => new Map(photos.map((photo) => [photo.digest, photo]));

export function photoGrid(options) {
  const load = async (digests) => byDigest(await post("photos", { digests }));
  return new Grid({ style: "photos", load, draw: (photo) => tile(photo), ...options });
}
