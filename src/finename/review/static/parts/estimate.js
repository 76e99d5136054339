// The spot check's estimate, and a curve of how its interval has narrowed. Earlier checks follow it.

import { h, svg } from "../dom.js";
import { counted, number, percent, unit } from "../words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [320, 190, 38, 12, 8, 24];

function curve(steps, size) {
  const x = (answers) => LEFT + ((WIDTH - LEFT - RIGHT) * answers) / size;
  const y = (share) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - share);
  const points = (figure) => steps.map((step) => `${x(step.answers)},${y(step[figure])}`);
  const text = (at, anchor, words) => svg("text", { ...at, "text-anchor": anchor }, words);
  const last = steps.at(-1);
  return svg(
    "svg",
    {
      class: "curve",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "The interval after each answer",
    },
    [0, 0.25, 0.5, 0.75, 1].map((share) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(share), y2: y(share) }),
      text({ x: LEFT - 6, y: y(share) + 4 }, "end", percent(share)),
    ]),
    text({ x: LEFT, y: HEIGHT - 6 }, "start", "0"),
    text({ x: WIDTH - RIGHT, y: HEIGHT - 6 }, "end", `${number(size)} answers`),
    svg("polygon", { points: [...points("high"), ...points("low").reverse()].join(" ") }),
    svg("polyline", { points: points("value").join(" ") }),
    last && svg("circle", { cx: x(last.answers), cy: y(last.value), r: 3.5 }),
  );
}

// Outwards, so that rounding never claims more than is known.
const interval = ({ low, high }) =>
  `${Math.floor(100 * low + 1e-9)}% to ${Math.ceil(100 * high - 1e-9)}%`;
const inFull = (share) => (share ? `${percent(share.value)} (${interval(share)})` : "–");

export const unitOf = ({ isOfFrames }) => (isOfFrames ? "frame" : unit());

export function estimate({ labels, machine, steps, size, undecided, foundWrong, isStale }) {
  return h(
    "section.estimate",
    { "aria-label": "Estimate" },
    h("h2", `Labels that ${isStale ? "were" : "are"} right`),
    h("p.big", labels ? percent(labels.value) : "–"),
    h(
      "p.faint",
      labels ? `95% interval: ${interval(labels)}` : "The first answer starts the estimate.",
    ),
    machine && h("p", `The machine alone: ${inFull(machine)}`),
    curve(steps, size),
    foundWrong &&
      h("p.faint", `It includes the ${counted(foundWrong, "label")} that this check corrected.`),
    undecided &&
      h("p.faint", `The interval lets the ${number(undecided)} undecided go either way.`),
  );
}

export function earlierChecks({ earlier }) {
  const entry = ({ drawnAt, size, labels, machine, ...check }) =>
    h(
      "p",
      `${inFull(labels)} were right on ${drawnAt.slice(0, 10)}, by a check of ${counted(size, unitOf(check))}. `,
      h("span.faint", `The machine alone: ${inFull(machine)}`),
    );
  return (
    earlier.length &&
    h(
      "section.estimate",
      { "aria-label": "Earlier checks" },
      h("h2", "Earlier checks"),
      earlier.map(entry),
    )
  );
}
