// The classes beside one that is open, in order of name.

import { fill, h } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { go } from "../router.js";
import { allClasses } from "../run.js";
import { byName, number } from "../words.js";

const EITHER_SIDE = 100;

export function classList(id) {
  const element = h("nav.class-list", { "aria-label": "Classes" });
  let [classes, place, look] = [[], -1, ""];

  const link = (each) =>
    h(
      "a",
      { href: `#/class/${each.id}`, tabindex: -1, "aria-current": each.id === id && "page" },
      thumbnail(each.covers[0]),
      h("span.clipped", each.name),
      h(each.reviewed === each.main ? "span.done" : "span.faint", number(each.main)),
    );

  function step(by) {
    const next = classes[place + by];
    return next && go(`class/${next.id}`);
  }

  return {
    element,
    commands: [
      { key: "[", label: "Previous class", run: () => step(-1) },
      { key: "]", label: "Next class", run: () => step(1) },
    ],
    reveal: () => element.querySelector("[aria-current]")?.scrollIntoView({ block: "center" }),
    async refresh() {
      classes = (await allClasses()).toSorted(byName);
      place = classes.findIndex((each) => each.id === id);
      const near = classes.slice(Math.max(0, place - EITHER_SIDE), place + EITHER_SIDE);
      if (look !== (look = JSON.stringify(near))) fill(element, near.map(link));
    },
  };
}
