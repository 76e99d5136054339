// After a fix, offers the photos that may need the same one.

import { answers, label } from "../answers.js";
import { h } from "../dom.js";
import { button } from "../keys.js";
import { offer } from "../notices.js";
import { thumbnail } from "../pictures.js";
import { post } from "../server.js";
import { counted, described, unit } from "../words.js";
import { showDialog } from "./dialog.js";
import { photoGrid } from "./photo-grid.js";

const PREVIEWS = 4;
let current = null;
let turn = 0;

answers.addEventListener("undone", withdrawOffer);

export const lookAlikeCommands = () => (current ? [current.command] : []);

export function withdrawOffer() {
  current?.element.remove();
  current = null;
  turn++;
}

export async function offerLookAlikes(fixed, to) {
  const asked = ++turn;
  const photos = await post("look-alikes", { digests: fixed.map((photo) => photo.digest) });
  if (asked !== turn || !photos.length) return;
  withdrawOffer();
  const command = { key: "l", label: "See the look-alikes", run: () => review(photos, to) };
  const element = h(
    "div.notice.offer",
    photos.slice(0, PREVIEWS).map((photo) => thumbnail(photo.digest)),
    h("span", `${counted(photos.length, `other ${unit()}`)} may be ${to.name} too`),
    button({ ...command, label: "Look" }, "main"),
    h("button.quiet", { "aria-label": "Dismiss", onclick: withdrawOffer }, "×"),
  );
  current = { command, element };
  offer(element);
}

async function review(photos, to) {
  withdrawOffer();
  const hint = h("p.faint");
  const onChange = () => {
    const ticked = `${grid.selected.size} of ${photos.length} ticked`;
    hint.textContent = `${ticked}. Space or a click unticks a ${unit()}, which then stays as it is.`;
  };
  const grid = photoGrid({ label: "Look-alikes", click: "toggle", onChange });
  await grid.show(photos.map((photo) => photo.digest));
  grid.select(grid.keys);
  const chosen = await showDialog(`Are these ${to.name} too?`, "wide", (finish) => ({
    body: [hint, grid.element],
    commands: [
      { key: "n", label: "Untick all", run: () => grid.select([]) },
      {
        key: "Enter",
        label: "Relabel those ticked",
        isMain: true,
        run: () => finish(grid.selection),
      },
    ],
    focus: () => grid.focus(),
  }));
  if (chosen?.length) {
    await label([{ photos: chosen, classes: [to] }], `${described(chosen)}: ${to.name}`);
  }
}
