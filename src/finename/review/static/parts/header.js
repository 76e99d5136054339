// The bar at the top, and the commands that work in every view.

import { answers, undo } from "../answers.js";
import { fill, h } from "../dom.js";
import { button, keepFocus } from "../keys.js";
import { standingFailure } from "../notices.js";
import { front, go, router } from "../router.js";
import { run } from "../run.js";
import { counted } from "../words.js";
import { askText } from "./dialog.js";
import { showHelp } from "./help.js";
import { offerCommands } from "./look-alikes.js";
import { moveCommands } from "./moves.js";

const tabs = () => [
  { key: "g c", label: "Classes", path: "classes" },
  { key: "g q", label: "Queue", path: "queue" },
  { key: "g f", label: "Search", path: "search" },
  ...(run.state.hasBoxes ? [{ key: "g e", label: "Empties", path: "empties" }] : []),
  ...(run.state.hasGiven ? [{ key: "g l", label: "Suspects", path: "suspects" }] : []),
  { key: "g s", label: "Spot check", path: "spot-check" },
  { key: "g d", label: "Disputed", path: "disputed" },
];

const UNDO = { key: "z", also: "Ctrl+z", label: "Undo", run: () => undo() };
const REVIEWER = { key: "w", label: "Answer as someone else", run: changeReviewer };
const THEME = { key: "t", label: "Light or dark", run: switchTheme };
const HELP = {
  key: "?",
  label: "Keys",
  run: () => showHelp(front()?.commands() ?? [], everywhere()),
};

export const everywhere = () => [
  ...tabs().map((tab) => ({ ...tab, run: () => go(tab.path) })),
  UNDO,
  ...offerCommands(),
  ...moveCommands().filter(({ key }) => key !== UNDO.key),
  REVIEWER,
  THEME,
  HELP,
];

const byId = (id) => document.getElementById(id);
const undoButton = button({ ...UNDO, repeats: true }, "quiet");
const reviewerButton = tool("reviewer", REVIEWER);
const showProblem = standingFailure();

function tool(style, { label, run }) {
  return h(`button.quiet.${style}`, { title: label, onclick: run, onmousedown: keepFocus });
}

export function showHeader() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
  byId("title").textContent = run.state.title;
  const theme = tool("theme", THEME);
  fill(byId("tools"), undoButton, reviewerButton, theme, button(HELP, "quiet"));
  router.addEventListener("moved", showTabs);
  run.addEventListener("status", showStatus);
  answers.addEventListener("change", showStatus);
  showStatus();
}

function showTabs() {
  const current = router.path.replace(/^class\/.*/, "classes").replace(/^search\/.*/, "search");
  const link = ({ label, path }) =>
    h("a", { href: `#/${path}`, "aria-current": path === current && "page" }, label);
  fill(byId("tabs"), tabs().map(link));
}

function showStatus() {
  const { problem, isLearning } = run.state;
  const [style, text] = run.lost
    ? ["bad", "No server"]
    : answers.unsent.length
      ? ["busy", "Saving"]
      : problem
        ? ["bad", "Not learning"]
        : isLearning
          ? ["busy", "Learning"]
          : ["good", "Up to date"];
  Object.assign(byId("status"), { className: style, textContent: text });
  const notLearnt = problem && `Your answers are saved, but not learnt from. ${problem}`;
  showProblem(run.lost ? `${run.lost} ${unsentText()}` : notLearnt);
  undoButton.disabled = !answers.steps.length;
  undoButton.title = answers.steps.at(-1)?.text ?? "";
  reviewerButton.textContent = answers.reviewer;
}

function unsentText() {
  const { length } = answers.unsent;
  return length ? `Not saved yet: ${counted(length, "answer")}, to be sent when it is back.` : "";
}

async function changeReviewer() {
  const name = await askText("Who is answering in this tab?", answers.reviewer);
  answers.reviewer = name ?? answers.reviewer;
  showStatus();
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", style.colorScheme);
}
