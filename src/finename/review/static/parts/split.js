// Splits a class: shows the two proposed halves, lets photos cross, and names the new one.

import { label } from "../answers.js";
import { h } from "../dom.js";
import { notify } from "../notices.js";
import { thumbnail } from "../pictures.js";
import { getNow, post } from "../server.js";
import { counted, unit } from "../words.js";
import { showDialog } from "./dialog.js";
import { byDigest, photoGrid } from "./photo-grid.js";
import { pick } from "./picker.js";

// By class: the digests on each side, for a split that was sorted and not stored.
const unfinished = new Map();

/** The photos that are still in the class. */
async function resumed(own) {
  const sides = unfinished.get(own.id) ?? [];
  const halves = await Promise.all(sides.map((digests) => post("photos", { digests })));
  return halves.map((half) => half.filter((photo) => photo.classId === own.id));
}

/** Resolves to whether the split was stored. */
export async function askToSplit(own, question) {
  const address = location.href;
  const [proposed, sorted] = await Promise.all([getNow(`classes/${own.id}/halves`), resumed(own)]);
  if (location.href !== address || document.querySelector("dialog")) return false;
  const photos = byDigest([...proposed, ...sorted].flat());
  const keysOf = (items) => items.map((photo) => photo.digest);
  const grids = [`Stays ${own.name}`, "Becomes another class"].map((name) =>
    photoGrid({
      label: name,
      click: "toggle",
      load: () => photos,
      draw: (photo) => [thumbnail(photo.digest), h("span.unseen", photo.file)],
    }),
  );
  const halves = sorted.flat().length ? sorted : proposed;
  await Promise.all(grids.map((grid, side) => grid.show(keysOf(halves[side]))));

  const hasFocus = (grid) => grid.list.contains(document.activeElement);

  /** The ticked photos of both halves, or else the one under the cursor. */
  async function take(cross) {
    const isTicked = grids.some((grid) => grid.selected.size);
    const taken = grids.map((grid) =>
      keysOf(isTicked ? grid.selection : hasFocus(grid) ? grid.targets : []),
    );
    await arrange(
      grids.map((grid, side) => [
        ...grid.keys.filter((key) => !taken[side].includes(key)),
        ...(cross ? taken[1 - side] : []),
      ]),
    );
  }

  async function arrange(sides) {
    unfinished.set(own.id, sides);
    grids.forEach((grid) => grid.select([]));
    await Promise.all(grids.map((grid, side) => grid.update(sides[side])));
    if (!grids.some(hasFocus)) grids.find((grid) => grid.keys.length)?.focus();
  }

  async function startAgain() {
    await arrange(proposed.map(keysOf));
    unfinished.delete(own.id);
  }

  const rest = own.count > photos.size ? " The refit sorts the rest of the class by these." : "";
  const chosen = await showDialog(`Split ${own.name}`, "wide", (finish) => ({
    body: [
      h("p.faint", `Every ${unit()} that you leave here gets your label.${rest}`),
      h(
        "div.pair",
        grids.map((grid) => h("section", h("h3", grid.list.ariaLabel), grid.element)),
      ),
    ],
    commands: [
      { key: "m", label: "Move across", run: () => take(true) },
      { key: "x", label: "Leave out", run: () => take(false) },
      { key: "s", label: "Swap sides", run: () => arrange([grids[1].keys, grids[0].keys]) },
      { key: "r", label: "Start again", run: startAgain },
      {
        key: "Enter",
        label: "Name the right half",
        isMain: true,
        async run() {
          const count = grids[1].keys.length;
          const title = `Label ${counted(count, unit())} as`;
          const other = count && (await pick(title, { but: [own.id] }));
          if (other) finish(other);
        },
      },
    ],
    focus: () => grids[1].focus(),
  }));
  if (!chosen) {
    if (unfinished.has(own.id)) notify(`Not split yet: Split ${own.name} again to go on`);
    return false;
  }
  const groups = [own, chosen].map((each, side) => ({
    photos: grids[side].items,
    classes: [each],
  }));
  const text = `${chosen.name} split from ${own.name}`;
  const isStored = await label(
    groups.filter((group) => group.photos.length),
    text,
    { question },
  );
  if (isStored) unfinished.delete(own.id);
  return isStored;
}
