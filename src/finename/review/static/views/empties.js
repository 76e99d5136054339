// The frames in which no subject was found, the likeliest animal first.

import { label } from "../answers.js";
import { empty, h } from "../dom.js";
import { buttons } from "../keys.js";
import { notify } from "../notices.js";
import { burstCommands } from "../parts/burst.js";
import { EMPTY, labelling } from "../parts/labelling.js";
import { orderMenu } from "../parts/order-menu.js";
import { badge, photoGrid } from "../parts/photo-grid.js";
import { picture } from "../pictures.js";
import { openPhoto } from "../router.js";
import { get } from "../server.js";
import { counted, described } from "../words.js";

const AMONG = { "All frames": "any", "Labelled empty": "empty", "Labelled by their burst": "lent" };
const SIZES = ["", "larger", "smaller"];
const last = { among: "All frames", size: 0 };

function frameTile(photo) {
  const isLent = photo.isVacant && !photo.isNothing && !photo.answers.length;
  return [
    picture(photo.digest, "medium"),
    h(
      "span.caption",
      h("span.clipped.file", { title: photo.file }, photo.file.split("/").at(-1)),
      h(photo.isNothing ? "span.clipped.named" : "b.clipped.named", photo.name),
      isLent ? h("span.badge.warn", "by its burst") : badge(photo),
    ),
  ];
}

export async function emptiesView() {
  const unchecked = () => get(`empties?labelled=${AMONG[last.among]}`);
  const summary = h("p.faint.clipped");
  const none = empty("No frame is left to check");
  const grid = photoGrid({
    label: "Frames",
    style: "frames",
    draw: frameTile,
    isLeft: (photo) => photo.answers.length > 0,
    open: (photo) => openPhoto(photo.digest),
  });
  grid.element.prepend(none);
  grid.list.dataset.size = SIZES[last.size];

  function summarise({ length }) {
    summary.textContent = `${counted(length, "frame")} to check, the likeliest animal first`;
    none.hidden = grid.keys.length > 0;
  }

  async function start() {
    const digests = await unchecked();
    await grid.show(digests);
    summarise(digests);
  }

  let isSending = false;

  /** Frames that were set aside keep the screen until they have their own answer. */
  function turnPast(shown) {
    if (!shown.some(({ key }) => grid.selected.has(key))) grid.turnPast(shown.at(-1).key);
  }

  /** Only what a person can have looked at: whole on the screen, and with its picture. */
  async function confirmScreenful() {
    if (isSending) return;
    const shown = grid.onScreen;
    if (!shown.length) return notify("No frame is whole on the screen");
    const cells = shown.filter(({ key, item }) => !item.answers.length && !grid.selected.has(key));
    const imageOf = (cell) => cell.element.querySelector("img");
    if (cells.some((cell) => imageOf(cell)?.naturalWidth === 0)) {
      return notify("Not every picture has loaded yet");
    }
    const photos = cells.filter(imageOf).map((cell) => cell.item);
    if (!photos.length) return turnPast(shown);
    isSending = true;
    try {
      const text = `${described(photos)}: ${EMPTY.name}`;
      if (!(await label([{ photos, classes: [EMPTY] }], text))) return;
      await grid.refresh();
      turnPast(shown);
    } finally {
      isSending = false;
    }
  }

  const answer = labelling({
    targets: () => grid.targets,
    likely: () => [grid.targets[0].classId, ...grid.targets[0].runnersUp].map((id) => ({ id })),
    sent: () => grid.advance(),
    emptying: "Empty",
  });
  const screenful = { key: "s", label: "Screenful is empty", isMain: true, run: confirmScreenful };
  const resize = {
    key: "+",
    also: "=",
    label: "Size",
    run() {
      grid.list.dataset.size = SIZES[(last.size = (last.size + 1) % SIZES.length)];
      grid.focus();
    },
  };
  const among = orderMenu(
    Object.keys(AMONG),
    last.among,
    async (name) => {
      last.among = name;
      await start();
      grid.focus();
    },
    ["Frames to show", "Change which frames show"],
  );
  const answers = [screenful, ...answer.others, ...burstCommands(grid)];

  await start();
  return {
    title: "Empties",
    grid,
    element: h(
      "div.view",
      h(
        "header.bar",
        h("div.grow", h("h1", "Frames in which nothing was found"), summary),
        among.element,
        buttons([resize]),
      ),
      grid.element,
      h(
        "footer.bar",
        h("span.faint.grow", "Enter opens a frame, and Space sets it aside"),
        buttons(answers),
      ),
    ),
    commands: () => [...answers, resize, among.command],
    focus: () => grid.focus(),
    async refresh() {
      const digests = await unchecked();
      // Answered frames stay in their places, dimmed.
      await grid.update([...new Set([...grid.keys, ...digests])]);
      summarise(digests);
    },
  };
}
