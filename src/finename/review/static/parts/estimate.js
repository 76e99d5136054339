// The spot check's estimate, and a curve of how its interval has narrowed.

import { h, svg } from "../dom.js";
import { number, percent } from "../words.js";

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

export function estimate({ steps, size, undecided }) {
  const last = steps.at(-1);
  // Outwards, so that rounding never claims more than is known.
  const interval = last && `${Math.floor(100 * last.low)}% to ${Math.ceil(100 * last.high)}%`;
  return h(
    "section.estimate",
    { "aria-label": "Estimate" },
    h("h2", "Labels that are right"),
    h("p.big", last ? percent(last.value) : "–"),
    h("p.faint", last ? `95% interval: ${interval}` : "The first answer starts the estimate."),
    curve(steps, size),
    undecided &&
      h("p.faint", `The interval lets the ${number(undecided)} undecided go either way.`),
  );
}
