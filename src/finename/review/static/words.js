// Numbers and names, as the page writes them.

import { run } from "./run.js";

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

/** What gets a label in this run. */
export const unit = () => (run.state.hasBoxes ? "subject" : "photo");

/** Of a class, with its subjects first. Those are the rows of subjects.csv. */
export function sizesOf({ count, subjects, deleted }) {
  if (!run.state.hasBoxes) return [counted(count, "photo")];
  const frames = count - subjects - deleted;
  return [
    (subjects || !count) && counted(subjects, "subject"),
    frames && `${counted(frames, "frame")}${subjects ? " without a box" : ""}`,
    deleted && counted(deleted, "deleted box", "deleted boxes"),
  ].filter(Boolean);
}

export const sizeOf = (own) =>
  sizesOf(own)
    .slice(0, own.subjects ? 1 : 3)
    .join(", ");

/** All that some cards hold. */
export const described = (photos) =>
  sizesOf({
    count: photos.length,
    subjects: photos.filter((each) => each.isSubject ?? true).length,
    deleted: photos.filter((each) => each.isDeleted).length,
  }).join(", ");

const collator = new Intl.Collator("en", { numeric: true });
export const byName = (a, b) => collator.compare(a.name, b.name);

export const answerText = ({ names }) => names.join(" or ") || "unknown";
