// One subject in its photo at full size, beside the classes that it may have and its evidence.

import { answers, draw as drawBox } from "../answers.js";
import { fill, h } from "../dom.js";
import { button, buttons } from "../keys.js";
import { crop, framed, inFrameOf, standingBoxes } from "../parts/boxes.js";
import { askAboutBurst, burstStrip, followed } from "../parts/burst.js";
import { candidateList } from "../parts/candidates.js";
import { showEvidence } from "../parts/evidence.js";
import { labelling } from "../parts/labelling.js";
import { nearestStrip } from "../parts/nearest.js";
import { answerList, badge } from "../parts/photo-grid.js";
import { pick } from "../parts/picker.js";
import { pictureUrl } from "../pictures.js";
import { closePhoto, openPhoto, router } from "../router.js";
import { run } from "../run.js";
import { get } from "../server.js";
import { number } from "../words.js";
import { searchFor } from "./search.js";

// What is kept from one view to the next within a burst: the place in the grid, and the zoom.
let last = null;

const lookOf = (cards) => JSON.stringify(cards, (key, value) => (key === "seen" ? null : value));

function whatItIs(photo) {
  const boxes = standingBoxes(inFrameOf(photo)).map((each) => each.digest);
  if (boxes.includes(photo.digest))
    return `box ${boxes.indexOf(photo.digest) + 1} of ${boxes.length}`;
  return photo.isVacant && "no subject was found";
}

function heading(photo) {
  const facts = [
    whatItIs(photo),
    photo.file,
    `${photo.width} × ${photo.height}`,
    photo.takenAt?.replace("T", " "),
    photo.camera,
  ];
  return [
    h("div.caption", h("h1.clipped", photo.name), badge(photo)),
    h("p.faint.clipped", facts.filter(Boolean).join(" · ")),
  ];
}

function answersSoFar(photo) {
  const machine = h(
    "span.faint",
    photo.machineName
      ? `The machine said ${photo.machineName}.`
      : "The box was drawn by a reviewer.",
  );
  return photo.answers.length && [h("h2", "Answers"), answerList(photo), machine];
}

/** `grid` holds the subjects to step through, if there are any. */
export async function photoView(asked, grid) {
  let { changes } = answers;
  let photo = await get(`photos/${encodeURIComponent(asked)}`);
  const [{ digest }, digests] = [photo, grid?.keys ?? []];
  const frameNumber = photo.burst.findIndex((frame) => frame[0].frame === photo.frame);
  const before = router.photo && last?.next === asked ? last : null;
  const anchor = before?.anchor ?? asked;
  const place = digests.indexOf(anchor);
  const neighbour = (by) => place >= 0 && digests[place + by];
  const step = (by) => neighbour(by) && openPhoto(neighbour(by));
  grid?.pointAt(anchor);
  // Only to have them at hand. Their own views will tell of any failure.
  const ahead = grid?.items.find((each) => each.digest === neighbour(1))?.frame ?? neighbour(1);
  for (const frame of [ahead, photo.burst[frameNumber + 1]?.[0].frame]) {
    if (frame) pictureUrl(`${frame}/large`).catch(() => {});
  }
  last = null;

  /** To another subject of this frame or burst. */
  function turnTo({ digest: next }) {
    if (next === digest || router.photo !== view) return;
    last = { next, anchor, zoom: zoom.place() };
    return openPhoto(next);
  }

  async function drawn(edges) {
    const known = standingBoxes(photo.burst.flat()).map((each) => each.classId);
    const first = [...known, ...photo.candidates.map((each) => each.id)];
    const to = await pick("What is in the new box?", { first });
    isDrawing = true;
    const added = to && (await drawBox(photo, edges, to));
    if (added) await turnTo({ digest: added });
    isDrawing = false;
  }

  /** The other boxes of the frame, in turn from this one. */
  function otherBoxes() {
    const cards = inFrameOf(photo);
    const own = cards.indexOf(photo);
    return standingBoxes([...cards.slice(own + 1), ...cards.slice(0, own)]);
  }

  /** Whoever has turned from the grid's own subject is at work on this frame, and stays in it. */
  function moveOn() {
    if (anchor === asked && place >= 0) return step(1);
    const waiting = otherBoxes().find((each) => !each.answers.length);
    return waiting && turnTo(waiting);
  }

  async function answerBurst() {
    const answered = await askAboutBurst(photo);
    if (!answered || router.photo !== view || place < 0) return;
    const next = digests.slice(place + 1).find((each) => !answered.includes(each));
    if (next) await openPhoto(next);
  }

  let isDrawing = false;
  const { hasBoxes } = run.state;
  const zoom = framed(photo, photo.file, {
    choose: turnTo,
    drawn: hasBoxes && drawn,
    from: before?.zoom,
  });
  const answer = labelling({
    targets: () => [photo],
    likely: () => photo.candidates,
    sent: async (stored) => (await stored) && router.photo === view && moveOn(),
    emptying: photo.box ? "Delete the box" : "Empty",
  });
  const turnFrame = (by) => {
    const frame = photo.burst[frameNumber + by];
    return frame && turnTo(followed(photo, frame));
  };
  const isBurst = photo.burst.length > 1;
  const frameMoves = [
    { key: ",", also: "ArrowUp", label: "Earlier frame", repeats: true, run: () => turnFrame(-1) },
    { key: ".", also: "ArrowDown", label: "Later frame", repeats: true, run: () => turnFrame(1) },
  ];
  const nextBox = { key: "n", label: "Next box", run: () => turnTo(otherBoxes()[0] ?? photo) };
  const tools = () =>
    [
      otherBoxes().length && nextBox,
      hasBoxes && zoom.draw,
      isBurst && { key: "b", label: "Answer the burst", run: answerBurst },
      !photo.isVacant && { key: "v", label: "Evidence", run: () => showEvidence(photo) },
      !photo.isVacant && { key: "s", label: "Similar", run: () => searchFor({ like: digest }) },
    ].filter(Boolean);
  const grounds = h("div.grounds");
  get(`photos/${digest}/grounds`).then((said) =>
    fill(
      grounds,
      said.map((each) => h("p", each)),
    ),
  );
  const [header, choices, footer] = [h("header.bar"), h("div.candidates"), h("footer.bar")];
  const said = h("section");
  const strip = h("div.burst", { role: "group", "aria-label": "Frames of the burst" });
  const moves = [
    { key: "ArrowLeft", label: "Previous", repeats: true, run: () => step(-1) },
    { key: "ArrowRight", label: "Next", repeats: true, run: () => step(1) },
  ];
  const close = { key: "Escape", label: "Close", run: closePhoto };
  let answerCommands = [];

  function drawBoxes() {
    zoom.show(photo);
    fill(header, h("div.grow", heading(photo)), buttons(tools()), button(close, "quiet"));
    if (isBurst) fill(strip, burstStrip(photo, turnTo));
  }

  function draw() {
    const list = candidateList(photo.candidates, answer);
    const shown = [answer.confirm(photo.candidates[0]), ...answer.others];
    answerCommands = [...shown, ...list.commands];
    drawBoxes();
    fill(said, answersSoFar(photo));
    fill(choices, list.element);
    const position = place >= 0 && [
      buttons(moves),
      h("span.faint", `${number(place + 1)} of ${number(digests.length)}`),
    ];
    fill(footer, position, h("span.grow"), buttons(shown));
  }

  draw();
  const nearest = !photo.isVacant && nearestStrip(digest);
  const frames = isBurst && [
    h(
      "div.caption",
      h("h2.grow", `Frame ${frameNumber + 1} of ${photo.burst.length}`),
      frameMoves.map((each) => button(each, "quiet")),
    ),
    strip,
  ];
  const view = {
    element: h(
      "section.view",
      { "aria-label": "Photo", tabindex: -1 },
      header,
      h(
        "div.compare",
        h("div.with-strip", zoom.element, hasBoxes ? frames : nearest),
        h(
          "div.aside",
          crop(photo),
          grounds,
          said,
          choices,
          hasBoxes && nearest && h("section", nearest),
        ),
      ),
      footer,
    ),
    commands: () => [
      ...answerCommands,
      ...tools(),
      ...moves,
      ...(isBurst ? frameMoves : []),
      ...zoom.commands(),
      close,
    ],
    focus() {
      view.element.focus();
      strip.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    },
    async refresh() {
      const now = await get(`photos/${digest}`);
      // A box was drawn on this frame, or its only one was undone.
      if (now.digest !== digest) return isDrawing || turnTo(now);
      const differs = (part) => lookOf(now[part]) !== lookOf(photo[part]);
      // Neither a refit nor another tab's answer may change the label or the digits under a finger.
      if (differs("answers") && changes !== answers.changes) {
        [photo, changes] = [now, answers.changes];
        return draw();
      }
      const hasMoved = differs("burst");
      photo = { ...photo, seen: now.seen, burst: now.burst };
      fill(said, answersSoFar(now));
      if (hasMoved) drawBoxes();
    },
  };
  return view;
}
