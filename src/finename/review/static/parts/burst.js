// A burst: the strip of its frames, and one answer for all of it.

import { label } from "../answers.js";
import { fill, h } from "../dom.js";
import { button, keepFocus } from "../keys.js";
import { thumbnail } from "../pictures.js";
import { run } from "../run.js";
import { getNow } from "../server.js";
import { answerText, counted, described } from "../words.js";
import { outlines, standingBoxes } from "./boxes.js";
import { showDialog } from "./dialog.js";
import { EMPTY } from "./labelling.js";
import { withdrawOffer } from "./look-alikes.js";
import { pick } from "./picker.js";

const DIGITS = 9;

/** The same subject in another frame, or else the largest there. */
export function followed(photo, frame) {
  const boxes = standingBoxes(frame);
  return boxes.find((each) => photo.track && each.track === photo.track) ?? boxes[0] ?? frame[0];
}

export function burstStrip(photo, choose) {
  const link = (frame, place) => {
    const picture = thumbnail(frame[0].frame);
    picture.style.aspectRatio = photo.width / photo.height;
    picture.append(...outlines(frame));
    const properties = {
      "aria-label": `Frame ${place + 1}`,
      "aria-current": frame[0].frame === photo.frame && "true",
      title: frame[0].file,
      onclick: () => choose(followed(photo, frame)),
      onmousedown: keepFocus,
    };
    return h("button.cell", properties, picture);
  };
  return photo.burst.map(link);
}

/**
 * A row for each subject that was followed, and last one for the frames without a box. A row's `to`
 * is its answer, or null to leave it as it is.
 */
function rowsOf(burst, digest) {
  const cards = burst.flat().filter((each) => !each.isDeleted);
  const hasBoxes = cards.some((each) => each.box);
  const isPlain = (each) =>
    each.status !== "unknown" &&
    !each.isDisputed &&
    each.answers.every(({ names }) => names.length === 1);
  // Boxes that have been told apart stay apart, though one track holds them.
  const keyOf = (each) => [each.box && (each.track ?? each.digest), each.classId, isPlain(each)];
  return [...Map.groupBy(cards, (each) => String(keyOf(each))).values()]
    .map((photos) => {
      const [first] = photos;
      // What a burst lends a frame is not what a person saw in it. Nor should Enter pass a doubtful
      // label on something that they did not come for, which is often a leaf.
      const isMeant = !first.isDoubted || photos.some((each) => each.digest === digest);
      const isOffered = isPlain(first) && isMeant && (first.isSubject || !hasBoxes);
      return { photos, to: isOffered ? { id: first.classId, name: first.name } : null };
    })
    .sort((a, b) => !a.photos[0].box - !b.photos[0].box || b.photos.length - a.photos.length);
}

function captionOf({ photos: [first], to }) {
  if (to) return first.box && to.name === EMPTY.name ? "to be deleted" : to.name;
  const now = first.answers.length ? first.answers.map(answerText).join(", ") : first.name;
  return `left as ${first.status === "unknown" ? "unknown" : now}`;
}

/** For a grid: the burst of the cell under the cursor. */
export const burstCommands = (grid) =>
  run.state.hasBoxes
    ? [
        {
          key: "b",
          label: "Burst",
          run: async () =>
            grid.targets.length && (await askAboutBurst(grid.targets[0])) && grid.select([]),
        },
      ]
    : [];

/** Resolves to the digests that were answered for, or to null where nothing was stored. */
export async function askAboutBurst(photo, question) {
  const { burst, candidates } = await getNow(`photos/${photo.digest}`);
  const rows = rowsOf(burst, photo.digest);
  const list = h("div.scroller.tracks", { tabindex: -1 });
  // Single pictures that show nothing, whatever their row's answer.
  const struck = new Set();
  const boxed = rows.filter((row) => row.photos[0].box);

  function set(those, to) {
    for (const row of those) row.to = to;
    draw();
  }

  async function relabel(those) {
    const photos = those.flatMap((row) => row.photos);
    const first = [...photos.map((each) => each.classId), ...candidates.map((each) => each.id)];
    const to = those.length && (await pick(`Label ${described(photos)} as`, { first }));
    if (to) set(those, to);
  }

  const digits = rows.map((row, place) => ({
    key: `${place + 1}`,
    label: "Relabel",
    run: () => relabel([row]),
  }));

  function draw() {
    const plain = (name, onclick) => h("button.quiet", { onclick, onmousedown: keepFocus }, name);
    const cell = (each) =>
      h(
        "button.cell",
        {
          "aria-label": `${each.box ? "Delete the box in" : "Call empty"} ${each.file}`,
          "aria-pressed": String(struck.has(each)),
          title: each.file,
          onclick: () => (struck.delete(each) || struck.add(each), draw()),
          onmousedown: keepFocus,
        },
        thumbnail(each.digest),
      );
    const line = (row, place) => {
      const [{ box }, count] = [row.photos[0], row.photos.length];
      return h(
        "section",
        h(
          "div.caption",
          h(row.to ? "h3.clipped" : "h3.clipped.faint", captionOf(row)),
          h("span.faint", `in ${counted(count, "frame")}${box ? "" : " without a box"}`),
          h("span.grow"),
          place < DIGITS ? button(digits[place]) : plain("Relabel", digits[place].run),
          plain(box ? "Delete" : "Empty", () => set([row], EMPTY)),
          plain("Leave", () => set([row], null)),
        ),
        h(box ? "div.crops" : "div.crops.frames", row.photos.map(cell)),
      );
    };
    fill(list, rows.map(line));
  }

  draw();
  const title =
    burst.length > 1
      ? `Answer for this burst of ${burst.length} frames`
      : "Answer for this lone frame";
  const isGiven = await showDialog(title, "wide", (finish) => ({
    body: [
      h(
        "p.faint",
        "Each row gets its own label. Click a picture that shows nothing, to strike it out.",
      ),
      list,
    ],
    commands: [
      { key: "r", label: "One label for all", run: () => relabel(boxed.length ? boxed : rows) },
      { key: "Delete", also: "Backspace", label: "All is empty", run: () => set(rows, EMPTY) },
      { key: "Enter", also: "c", label: "Confirm", isMain: true, run: () => finish(true) },
    ],
    keys: digits.slice(0, DIGITS),
    focus: () => list.focus(),
  }));
  const answered = [
    ...rows.map(({ photos, to }) => ({ photos: photos.filter((each) => !struck.has(each)), to })),
    { photos: [...struck], to: EMPTY },
  ].filter(({ photos, to }) => to && photos.length);
  if (!isGiven || !answered.length) return null;
  withdrawOffer();
  const groups = answered.map(({ photos, to }) => ({ photos, classes: [to] }));
  const names = [...new Set(answered.map((row) => row.to.name))].join(", ");
  const photos = answered.flatMap((row) => row.photos);
  const isStored = await label(groups, `The burst is answered: ${names}`, { question });
  return isStored ? photos.map((each) => each.digest) : null;
}
