// Renaming and merging. Each resolves to whether anything was stored.

import { merge, rename } from "../answers.js";
import { pick } from "./picker.js";

/** Choosing the name of another class merges the two, as its row says. */
export async function askToRename(own, question) {
  const chosen = await pick(`Rename ${own.name}`, {
    value: own.isUnnamed ? "" : own.name,
    but: [own.id],
    newNames: "first",
    existing: "merge with this class",
  });
  if (!chosen) return false;
  return chosen.id ? merge([own], chosen, question) : rename(own, chosen.name, question);
}

/** One class goes into any other. Several go into the one of them whose name is to stay. */
export async function askToMerge(classes, question) {
  const ids = classes.map((each) => each.id);
  const [title, options] =
    classes.length === 1
      ? [`Merge ${classes[0].name} into`, { but: ids }]
      : [`Merge ${classes.length} classes into`, { first: ids }];
  const into = await pick(title, { ...options, newNames: "none" });
  return (
    Boolean(into) &&
    merge(
      classes.filter((each) => each.id !== into.id),
      into,
      question,
    )
  );
}
