// After a fix, offers it for the photos that may need it too: their whole class, or its look-alikes.

import { answers, label, merge } from "../answers.js";
import { h } from "../dom.js";
import { button } from "../keys.js";
import { offer } from "../notices.js";
import { thumbnail } from "../pictures.js";
import { run } from "../run.js";
import { post } from "../server.js";
import { counted, described, sizeOf, unit } from "../words.js";
import { showDialog } from "./dialog.js";
import { photoGrid } from "./photo-grid.js";

const PREVIEWS = 3;
let current = null;
let turn = 0;

answers.addEventListener("undoing", withdrawOffer);
// A refit or another reviewer may have changed the class that the offer counts.
run.addEventListener("change", () => current?.isCounted && current.renew());

export const offerCommands = () => (current ? [current.command] : []);

export function withdrawOffer() {
  current?.element.remove();
  current = null;
  turn++;
}

/** Once the fix is `stored`, unless the offer has been withdrawn by then. */
export async function offerSameFix(fixed, to, stored) {
  const [asked, digests] = [++turn, fixed.map((photo) => photo.digest)];
  if (!(await stored) || asked !== turn) return;
  const found = (await offerToRename(digests)) ?? (await offerOfLookAlikes(digests, to));
  if (asked !== turn) return;
  withdrawOffer();
  if (!found) return;
  const element = h(
    "div.offer",
    found.previews.slice(0, PREVIEWS).map(thumbnail),
    h("span.clipped", { title: found.text }, found.text),
    button({ ...found.command, label: found.verb }, "main"),
    h("button.quiet", { "aria-label": "Dismiss", onclick: withdrawOffer }, "×"),
  );
  current = { ...found, element, renew: () => offerSameFix(fixed, to, stored) };
  offer(element);
}

async function offerToRename(digests) {
  const found = await post("misnamed", { digests });
  if (!found) return null;
  const { from, into } = found;
  const text = `Rename all ${sizeOf(from)} of ${from.name} to ${into.name}?`;
  const accept = () => (withdrawOffer(), merge([from], into));
  // Not the look-alikes' key, which only looks.
  const command = { key: "k", label: "Rename the class, as offered", run: accept };
  return { text, command, verb: "Rename", previews: from.covers, isCounted: true };
}

async function offerOfLookAlikes(digests, to) {
  const photos = await post("look-alikes", { digests });
  if (!photos.length) return null;
  const text = `${counted(photos.length, `other ${unit()}`)} may be ${to.name} too`;
  const command = { key: "l", label: "See the look-alikes", run: () => review(photos, to) };
  return { text, command, verb: "Look", previews: photos.map((photo) => photo.digest) };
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
