// The classes that a photo may have, each with its exemplars and a digit that chooses it.

import { fill, h, meter } from "../dom.js";
import { keepFocus, onClick } from "../keys.js";
import { thumbnail } from "../pictures.js";
import { run } from "../run.js";
import { percent } from "../words.js";
import { showDialog } from "./dialog.js";
import { zoomable } from "./zoom.js";

const DIGITS = 9;

/** `answer` is what `labelling` gives. */
export function candidateList(candidates, answer) {
  const shown = candidates.slice(0, DIGITS);
  const commands = shown.map((each, place) => answer.choose(`${place + 1}`, each.name, each));
  const row = (each, place) =>
    h("div.candidate", chooser(each, commands[place]), exemplarsOf(each));
  return { element: h("div.candidates", shown.map(row)), commands };
}

const chooser = ({ name, confidence }, command) =>
  h(
    "button.caption",
    {
      title: `Label it ${name}`,
      onclick: onClick(command),
      onmousedown: keepFocus,
      "aria-keyshortcuts": command.key,
    },
    h("kbd", { "aria-hidden": "true" }, command.key),
    h("b.clipped", name),
    confidence != null && [meter(confidence), h("span.faint.figure", percent(confidence))],
  );

function exemplarsOf({ name, exemplars }) {
  const none = run.state.hasBoxes ? "None outside this photo or burst" : "No other photo";
  const exemplar = (digest, place) =>
    h(
      "button",
      {
        "aria-label": `Enlarge example ${place + 1} of ${name}`,
        onclick: onClick({ run: () => enlarge(name, exemplars, place) }),
        onmousedown: keepFocus,
      },
      thumbnail(digest),
    );
  return exemplars.length ? h("div.exemplars", exemplars.map(exemplar)) : h("p.faint", none);
}

function enlarge(name, exemplars, place) {
  const body = h("div.enlarged", { tabindex: -1 });
  let zoom = null;
  function turn(by) {
    place = (place + by + exemplars.length) % exemplars.length;
    zoom = zoomable(exemplars[place], `Example ${place + 1}`);
    fill(body, zoom.element);
  }
  turn(0);
  return showDialog(`Examples of ${name}`, "wide", () => ({
    body,
    commands: [
      { key: "ArrowLeft", label: "Previous", repeats: true, run: () => turn(-1) },
      { key: "ArrowRight", label: "Next", repeats: true, run: () => turn(1) },
    ],
    keys: zoom.commands.map((each, at) => ({ ...each, run: () => zoom.commands[at].run() })),
    focus: () => body.focus(),
  }));
}
