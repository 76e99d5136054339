// Every class, by its covers.

import { fill, h, meter } from "../dom.js";
import { buttons } from "../keys.js";
import { askToMerge, askToRename } from "../parts/class-edits.js";
import { Grid } from "../parts/grid.js";
import { matching } from "../parts/matching.js";
import { orderMenu } from "../parts/order-menu.js";
import { askToSplit } from "../parts/split.js";
import { thumbnail } from "../pictures.js";
import { go } from "../router.js";
import { allClasses, run } from "../run.js";
import { byName, counted, number, sizeOf, sizesOf } from "../words.js";

const ORDERS = {
  "Largest first": (a, b) => b.main - a.main,
  "Most in doubt first": (a, b) => b.doubted - a.doubted,
  "By name": byName,
};
// Kept while the page is open, so that coming back from a class finds the list as it was.
const last = { search: "", order: "Largest first", opened: null };

function card(each) {
  return [
    h("span.covers", each.covers.map(thumbnail)),
    h("span.caption", h("b.clipped", each.name), each.isUnnamed && h("span.badge", "unnamed")),
    h(
      "span.caption",
      h("span.clipped", sizeOf(each)),
      each.doubted && h("span.doubt", `${number(each.doubted)} in doubt`),
      each.reviewed === each.main && h("span.done", "all checked"),
    ),
    meter(each.reviewed / each.main),
  ];
}

export async function classesView() {
  let classes = await allClasses();
  const [summary, selection] = [h("p.faint"), h("span.faint.grow.clipped")];
  const nothing = h("p.empty.faint", "No class matches.");
  const grid = new Grid({
    label: "Classes",
    style: "classes",
    click: "open",
    load: () => new Map(classes.map((each) => [each.id, each])),
    draw: card,
    open: ({ id }) => go(`class/${(last.opened = id)}`),
    onChange() {
      const names = selected().map((each) => each.name);
      selection.textContent = names.length
        ? `${counted(names.length, "class", "classes")} selected: ${names.join(", ")}`
        : "";
      nothing.hidden = grid.keys.length > 0;
    },
  });
  grid.element.prepend(nothing);

  /** Also those that a search hides, in the order in which they were selected. */
  const selected = () =>
    [...grid.selected].flatMap((id) => classes.filter((each) => each.id === id));

  const listed = () =>
    matching(classes, last.search, (each) => each.lineage)
      .sort(ORDERS[last.order])
      .map((each) => each.id);

  function summarise() {
    const total = (those, figure) => those.reduce((sum, each) => sum + each[figure], 0);
    const [count, subjects, deleted] = ["count", "subjects", "deleted"].map((figure) =>
      total(classes, figure),
    );
    const [size, ...rest] = sizesOf({ count, subjects, deleted });
    const shown =
      run.state.hasBoxes && subjects ? classes.filter((each) => each.subjects) : classes;
    const facts = [
      `${size} in ${counted(shown.length, "class", "classes")}`,
      `${number(total(shown, "doubted"))} in doubt`,
      `${number(total(shown, "reviewed"))} checked`,
      ...rest,
    ];
    const cautions = run.state.cautions.map((each) => h("span.doubt", ` · ${each}`));
    fill(summary, facts.join(" · "), cautions);
  }

  const search = h("input", {
    type: "search",
    value: last.search,
    placeholder: "Search   /",
    "aria-label": "Search the classes",
    oninput() {
      last.search = search.value;
      grid.show(listed());
    },
    onkeydown(event) {
      if (!["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      grid.focus();
    },
  });
  const order = orderMenu(Object.keys(ORDERS), last.order, (name) => {
    last.order = name;
    return grid.show(listed());
  });

  const onTargets = (ask) => async () => {
    const targets = grid.selected.size ? selected() : grid.targets;
    if (targets.length && (await ask(targets))) grid.select([]);
  };
  const edits = [
    { key: "n", label: "Rename", run: onTargets((those) => askToRename(those.at(-1))) },
    { key: "m", label: "Merge", run: onTargets(askToMerge) },
    { key: "s", label: "Split", run: onTargets((those) => askToSplit(those.at(-1))) },
  ];

  summarise();
  await grid.show(listed());
  await grid.pointAt(last.opened);
  return {
    title: "Classes",
    element: h(
      "div.view",
      h("header.bar", h("div.grow", h("h1", "Classes"), summary), search, order.element),
      grid.element,
      h("footer.bar", selection, buttons(edits)),
    ),
    commands: () => [
      { key: "/", label: "Search", run: () => (search.focus(), search.select()) },
      order.command,
      ...edits,
    ],
    focus: () => grid.focus(),
    async refresh() {
      classes = await allClasses();
      summarise();
      // Cards keep their places, though the counts that ordered them change.
      await grid.update([...new Set([...grid.keys, ...listed()])]);
    },
  };
}
