// Renaming and merging. Each resolves to whether anything was stored.

import { merge, rename } from "../answers.js";
import { pick } from "./picker.js";

/** A name that a person gave goes before the machine's, however few photos it has. */
export const bestNamedFirst = (classes) =>
  classes.toSorted(
    (a, b) => b.isNamedByHand - a.isNamedByHand || a.isUnnamed - b.isUnnamed || b.count - a.count,
  );

/** Choosing the name of another class merges the two, as its row says. */
export async function askToRename(own, question) {
  const chosen = await pick(`Rename ${own.name}`, {
    value: own.isUnnamed ? "" : own.name,
    but: [own.id],
    renaming: [own.id],
  });
  if (!chosen) return false;
  return chosen.id ? merge([own], chosen, question) : rename(own, chosen.name, question);
}

/** One class goes into any other. Several take the name of one of them, or any other. */
export async function askToMerge(classes, question) {
  const ranked = bestNamedFirst(classes);
  const ids = ranked.map((each) => each.id);
  const chosen = await (classes.length === 1
    ? pick(`Merge ${classes[0].name} into`, { but: ids, takesNewNames: false })
    : pick(`Merge ${classes.length} classes into`, { first: ids, renaming: ids }));
  if (!chosen) return false;
  const into = chosen.id ? chosen : ranked[0];
  const others = classes.filter((each) => each.id !== into.id);
  return merge(others, into, question, chosen.id ? undefined : chosen.name);
}
