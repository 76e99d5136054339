// The classes that a photo may have, each with its exemplars and a digit that chooses it.

import { h, meter } from "../dom.js";
import { keepFocus, onClick } from "../keys.js";
import { thumbnail } from "../pictures.js";
import { run } from "../run.js";
import { percent } from "../words.js";

const DIGITS = 9;

/** `answer` is what `labelling` gives. */
export function candidateList(candidates, answer) {
  const shown = candidates.slice(0, DIGITS);
  const commands = shown.map((each, place) => answer.choose(`${place + 1}`, each.name, each));
  const row = ({ name, confidence, exemplars }, place) =>
    h(
      "button.candidate",
      {
        onclick: onClick(commands[place]),
        onmousedown: keepFocus,
        "aria-keyshortcuts": commands[place].key,
      },
      h(
        "span.caption",
        h("kbd", { "aria-hidden": "true" }, commands[place].key),
        h("b.clipped", name),
        confidence != null && [meter(confidence), h("span.faint.figure", percent(confidence))],
      ),
      exemplars.length
        ? h("span.exemplars", exemplars.map(thumbnail))
        : h(
            "span.faint",
            run.state.hasBoxes ? "None outside this photo or burst" : "No other photo",
          ),
    );
  return { element: h("div.candidates", shown.map(row)), commands };
}
