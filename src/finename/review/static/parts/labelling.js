// The answers that can be given for photos, wherever they are shown.

import { label } from "../answers.js";
import { run } from "../run.js";
import { counted, described } from "../words.js";
import { offerSameFix, withdrawOffer } from "./look-alikes.js";
import { pick } from "./picker.js";

const NOT_A_SUBJECT = { name: "not a subject" };
/** Said of a box, it deletes the box. */
export const EMPTY = { name: "empty frame" };

/**
 * `targets()` gives the photos, and `likely()` the classes to suggest. `sent(stored)` is called with
 * each answer's promise. `drawn` and `question` are passed on with it.
 */
export function labelling({
  targets,
  likely = () => [],
  sent,
  relabel = "Relabel",
  emptying = "Delete",
  ...how
}) {
  function say(photos, classes) {
    const names = classes.map((each) => each.name).join(" or ") || "unknown";
    const text =
      names === EMPTY.name && photos.every((photo) => photo.box)
        ? `${counted(photos.length, "box", "boxes")} deleted`
        : `${described(photos)}: ${names}`;
    const digests = photos.map((photo) => photo.digest);
    const stored = label([{ photos, classes }], text, { ...how, targets: digests });
    const fixed = photos.filter((photo) => classes.length === 1 && photo.classId !== classes[0].id);
    withdrawOffer();
    // A fix made during a spot check would outdate the labels that it measures.
    if (fixed.length && how.drawn !== "spot check") offerSameFix(fixed, classes[0], stored);
    sent?.(stored);
  }

  /** A command that answers with the classes that `ask()` gives, unless it gives null. */
  const command = (key, name, ask) => ({
    key,
    label: name,
    async run() {
      const photos = targets();
      const classes = photos.length ? await ask(photos) : null;
      if (classes) say(photos, classes);
    },
  });

  const first = () => likely().map((each) => each.id);

  async function one(photos) {
    const chosen = await pick(`Label ${described(photos)} as`, { first: first() });
    return chosen && [chosen];
  }

  async function two() {
    const either = await pick("Either…", { first: first() });
    const or =
      either && (await pick(`Either ${either.name} or…`, { first: first(), but: [either.id] }));
    return or && [either, or];
  }

  return {
    choose: (key, name, chosen) => command(key, name, () => [chosen]),
    confirm: (own) => ({ ...command("c", "Confirm", () => [own]), isMain: true }),
    others: [
      command("r", relabel, one),
      command("e", "Either…", two),
      command("u", "Unknown", () => []),
      command("x", "Not a subject", () => [NOT_A_SUBJECT]),
      ...(run.state.hasBoxes
        ? [{ ...command("Delete", emptying, () => [EMPTY]), also: "Backspace" }]
        : []),
    ],
  };
}
