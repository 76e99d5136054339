// Says what each refit did to the other labels, and offers to see them or to undo it.

import { answers, undo } from "../answers.js";
import { fill, h } from "../dom.js";
import { button, keepFocus, onClick } from "../keys.js";
import { go } from "../router.js";
import { oneAtATime, run } from "../run.js";
import { get } from "../server.js";
import { counted, number } from "../words.js";

const element = document.getElementById("moves");
// The refits that are told of. The keys are for the last one that moved anything.
let told = [];
const dismissed = new Set();

const keyed = () => told.findLast((refit) => refit.pairs.length);
export const moveCommands = () => (keyed() ? commandsOf(keyed()) : []);

export function followMoves() {
  const before = run.state.lastRefit;
  let known = `${before} ${run.state.version}`;
  const load = oneAtATime(async () => {
    const refits = await get("moves");
    told = refits.filter(({ until }) => until > before && !dismissed.has(until));
    draw();
  });
  run.addEventListener("status", () => {
    if (known !== (known = `${run.state.lastRefit} ${run.state.version}`)) load();
  });
  answers.addEventListener("change", draw);
}

export function movesText({ pairs, emptied }) {
  const total = pairs.reduce((sum, each) => sum + each.count, 0);
  const pair = ({ count, from, to }) => `${number(count)} from ${from} to ${to}`;
  return [
    emptied.length && h("b.doubt", `Nothing is left in ${emptied.join(" or ")}. `),
    total
      ? `${counted(total, "other label")} moved: ${pairs.map(pair).join(", ")}`
      : "No other label moved",
  ];
}

/** For those of this tab's steps that the refit was the first to learn from, if it has any. */
export function undoCommands({ since, until }) {
  const steps = answers.steps.filter(({ action }) => action > since && action <= until);
  const isLast = steps[0] === answers.steps.at(-1);
  const which = steps.length > 1 ? `those ${steps.length} answers` : "that answer";
  const label = isLast ? "Undo" : `Undo ${which}`;
  const run = () => steps.toReversed().forEach((step) => undo(step));
  return steps.length ? [{ key: isLast ? "z" : "j", label, run }] : [];
}

const commandsOf = (refit) => [
  { key: "i", label: "See what moved", run: () => go(`moved/${refit.until}`) },
  ...undoCommands(refit),
];

function line(refit) {
  const text = h("span.clipped", movesText(refit));
  text.title = text.textContent;
  const keyless = (command) =>
    h("button", { onclick: onClick(command), onmousedown: keepFocus }, command.label);
  function dismiss() {
    dismissed.add(refit.until);
    told = told.filter((each) => each !== refit);
    draw();
  }
  return h(
    "p.caption",
    text,
    refit.pairs.length &&
      commandsOf(refit).map((each) => (refit === keyed() ? button(each) : keyless(each))),
    refit.emptied.length && h("button.quiet", { "aria-label": "Dismiss", onclick: dismiss }, "×"),
  );
}

function draw() {
  // That nothing moved would be taken for news of the answer that is still being learnt from.
  fill(element, told.filter((each) => each.pairs.length || !run.state.isLearning).map(line));
}
