// One class: its photos, with the odd ones first.

import { fill, h } from "../dom.js";
import { buttons } from "../keys.js";
import { burstCommands } from "../parts/burst.js";
import { askToMerge, askToRename } from "../parts/class-edits.js";
import { classList } from "../parts/class-list.js";
import { labelling } from "../parts/labelling.js";
import { orderMenu } from "../parts/order-menu.js";
import { memberTile, photoGrid } from "../parts/photo-grid.js";
import { askToSplit } from "../parts/split.js";
import { go, openPhoto, router } from "../router.js";
import { get } from "../server.js";
import { described, number, sizeOf, sizesOf, unit } from "../words.js";

const ORDERS = {
  "Least sure first": "doubt",
  "Least alike first": "looks",
  "Surest first": "sure",
  "By file name": "file",
  "Best shots first": "best",
};
let lastOrder = "Least sure first";

function heading(own) {
  const facts = [
    sizeOf(own),
    own.doubted && `${number(own.doubted)} in doubt`,
    own.reviewed && `${number(own.reviewed)} checked`,
    own.subjects && sizesOf(own).slice(1).join(", "),
    own.lineage.join(" › "),
    `id ${own.id}`,
  ];
  return [
    h(
      "div.caption",
      h("h1.clipped", own.name),
      own.scientificName && h("i.faint", own.scientificName),
      own.isUnnamed && h("span.badge", "unnamed"),
      own.doubt && h("span.badge.warn", own.doubt),
    ),
    h("p.faint.clipped", facts.filter(Boolean).join(" · ")),
  ];
}

export async function classView(typedId) {
  const own = await get(`classes/${encodeURIComponent(typedId)}`);
  const members = () => get(`classes/${own.id}/photos?order=${ORDERS[lastOrder]}`);
  const [title, selection] = [h("div.grow", heading(own)), h("span.faint.grow")];
  const others = classList(own.id);
  const grid = photoGrid({
    label: unit() === "photo" ? "Photos" : "Subjects",
    draw: (photo) => memberTile(photo, own.id),
    isLeft: (photo) => photo.classId !== own.id,
    open: (photo) => openPhoto(photo.digest),
    onChange() {
      const count = grid.selected.size;
      selection.textContent = count
        ? `${described(grid.selection)} selected`
        : "Space or a circle selects, and Enter opens";
    },
  });
  const order = orderMenu(Object.keys(ORDERS), lastOrder, async (name) => {
    lastOrder = name;
    const hadFocus = grid.list.contains(document.activeElement);
    await grid.show(await members());
    if (hadFocus) grid.focus();
  });

  const answer = labelling({
    targets: () => grid.targets,
    likely: () => grid.targets[0].runnersUp.map((id) => ({ id })),
    sent: () => grid.advance(),
  });
  const answerCommands = [answer.confirm(own), ...answer.others, ...burstCommands(grid)];
  const edits = [
    { key: "n", label: "Rename", run: () => askToRename({ ...own }) },
    { key: "m", label: "Merge", run: () => askToMerge([{ ...own }]) },
    { key: "s", label: "Split", run: () => askToSplit({ ...own }) },
  ];
  const back = { key: "Escape", label: "Back to the classes", run: () => go("classes") };

  await Promise.all([members().then((digests) => grid.show(digests)), others.refresh()]);
  const view = {
    title: own.name,
    grid,
    element: h(
      "div.beside",
      others.element,
      h(
        "div.view",
        h("header.bar", title, order.element, buttons(edits)),
        grid.element,
        h("footer.bar", selection, buttons(answerCommands)),
      ),
    ),
    commands: () => [...answerCommands, ...edits, order.command, ...others.commands, back],
    focus: () => (others.reveal(), grid.focus()),
    async refresh() {
      const [now] = await Promise.all([get(`classes/${own.id}`), grid.refresh(), others.refresh()]);
      if (now.id !== own.id)
        return router.view === view && go(`class/${now.id}`, { replace: true });
      const hasChanged = now.count !== own.count;
      fill(title, heading(Object.assign(own, now)));
      // Photos that have left stay in their places, dimmed. Those that have come go at the end.
      if (hasChanged) await grid.update([...new Set([...grid.keys, ...(await members())])]);
    },
  };
  return view;
}
