// Splits a class: shows the two proposed halves, lets photos cross, and names the new one.

import { label } from "../answers.js";
import { h } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { get } from "../server.js";
import { counted, unit } from "../words.js";
import { showDialog } from "./dialog.js";
import { byDigest, photoGrid } from "./photo-grid.js";
import { pick } from "./picker.js";

/** Resolves to whether the split was stored. */
export async function askToSplit(own, question) {
  const halves = await get(`classes/${own.id}/halves`);
  const photos = byDigest(halves.flat());
  const grids = [`Stays ${own.name}`, "Becomes another class"].map((name) =>
    photoGrid({
      label: name,
      click: "toggle",
      load: () => photos,
      draw: (photo) => [thumbnail(photo.digest), h("span.unseen", photo.file)],
    }),
  );
  await Promise.all(grids.map((grid, side) => grid.show(halves[side].map((each) => each.digest))));

  const hasFocus = (grid) => grid.list.contains(document.activeElement);
  const keysOf = (items) => items.map((photo) => photo.digest);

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
    grids.forEach((grid) => grid.select([]));
    await Promise.all(grids.map((grid, side) => grid.update(sides[side])));
    if (!grids.some(hasFocus)) grids.find((grid) => grid.keys.length)?.focus();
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
      {
        key: "Enter",
        label: "Name the right half",
        isMain: true,
        async run() {
          const count = grids[1].keys.length;
          const title = `Label ${counted(count, unit())} as`;
          const other = count && (await pick(title, { but: [own.id], newNames: "first" }));
          if (other) finish(other);
        },
      },
    ],
    focus: () => grids[1].focus(),
  }));
  if (!chosen) return false;
  const groups = [own, chosen].map((each, side) => ({
    photos: grids[side].items,
    classes: [each],
  }));
  const text = `${chosen.name} split from ${own.name}`;
  return label(
    groups.filter((group) => group.photos.length),
    text,
    { question },
  );
}
