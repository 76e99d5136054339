// What the picker lists for a text, and which of it Enter takes.

import { number } from "../words.js";
import { matching, wordsOf } from "./matching.js";

const SURELY_IN_VIEW = 6;

/** `chosen` is what Enter takes. Where that would be a guess, there is none. */
const listing = (chosen, rest, hint = "") => ({
  options: [...new Set([chosen, ...rest])].filter(Boolean),
  chosen,
  hint,
});

/** Whether `typed` is the start of words of `name`, and stops within one. */
export function isCutShort(typed, name) {
  const [words, own] = [wordsOf(typed), wordsOf(name)];
  const starts = (word) => own.some((each) => each.startsWith(word));
  return words.every(starts) && words.some((word) => !own.includes(word));
}

export function suggestions(classes, { first, but, renaming }) {
  const suggested = first.flatMap((id) => classes.filter((each) => each.id === id));
  const isOffered = (each) => !but.includes(each.id);
  const all = renaming.length === 1 ? [] : [...suggested, ...classes].filter(isOffered);
  const count = new Set(all).size;
  const hint = count > SURELY_IN_VIEW ? `${number(count)} classes: scroll, or type to search.` : "";
  return listing(suggested.find(isOffered), all, hint);
}

/** `meaning` and `completions` are the server's, or a guess. The options are those of `pick`. */
export function choices(typed, classes, { meaning, completions, isUnchecked }, options) {
  const { but, renaming, takesNewNames } = options;
  const { meant, by, isFirm, known, refusal, near = [] } = meaning;
  const isOffered = (each) => !but.includes(each.id);
  const matches = matching(classes, typed).filter((e) => isOffered(e) && e.id !== meant?.id);
  const slips = near.filter((each) => isOffered(each) && !matches.some(({ id }) => id === each.id));
  const others = [...matches, ...slips, ...(takesNewNames ? completions : [])];
  const fresh = takesNewNames &&
    meaning.new && { ...meaning.new, ...(renaming.length && { name: typed }) };

  if (meant) {
    const own = isOffered(meant) && { ...meant, by };
    const isRespelt = renaming.includes(meant.id) && (!own || typed !== meant.name);
    if (isRespelt || (renaming.length && !isFirm)) return listing(fresh, [own, ...others]);
    if (!isFirm) return listing(own || fresh, [fresh, ...others]);
    return listing(own, others, own ? "" : `That is a name of ${meant.name}: give another.`);
  }

  // Taking another class in a rename merges the two, which a part of its name must not do.
  const likely = matches.find((each) => !renaming.length || renaming.includes(each.id));
  if (!fresh) return listing(likely, others, likely ? "" : (refusal ?? "No class matches."));
  // "Box" is a shrub, but among dogs it is on the way to "Boxer".
  const isWhole = known === "usual name" && !(likely && isCutShort(typed, likely.name));
  if (isWhole) return listing(fresh, others);
  if (likely) return listing(likely, [...matches, fresh, ...others]);
  if (known || !(others.length || isUnchecked)) return listing(fresh, others);
  const only =
    !matches.length && !slips.length && !isUnchecked && onlyCompletion(typed, completions);
  if (only) return listing(only, [fresh, ...others]);
  const hint = "Choose with ↓, or press Enter twice to keep your text.";
  return { ...listing(null, [...others, fresh], hint), fallback: fresh };
}

function onlyCompletion(typed, completions) {
  const fitting = completions.filter((each) => each.fits);
  if (fitting.length === 1) return fitting[0];
  const start = wordsOf(typed).join(" ");
  const [only, ...more] = completions;
  return !more.length && wordsOf(only.name).join(" ").startsWith(start) && only;
}
