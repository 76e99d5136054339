// One photo at full size, beside the classes that it may have and its evidence.

import { fill, h } from "../dom.js";
import { button, buttons } from "../keys.js";
import { candidateList } from "../parts/candidates.js";
import { showEvidence } from "../parts/evidence.js";
import { labelling } from "../parts/labelling.js";
import { nearestStrip } from "../parts/nearest.js";
import { answerList, badge } from "../parts/photo-grid.js";
import { zoomable } from "../parts/zoom.js";
import { pictureUrl } from "../pictures.js";
import { closePhoto, openPhoto, router } from "../router.js";
import { get } from "../server.js";
import { number } from "../words.js";

function heading(photo) {
  const facts = [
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
  const machine = h("span.faint", `The machine said ${photo.machineName}.`);
  return photo.answers.length && h("section", h("h2", "Answers"), answerList(photo), machine);
}

/** `grid` holds the photos to step through, if there are any. */
export async function photoView(digest, grid) {
  let photo = await get(`photos/${encodeURIComponent(digest)}`);
  const [digests, zoom] = [grid?.keys ?? [], zoomable(digest, photo.file)];
  const place = digests.indexOf(digest);
  const neighbour = (by) => place >= 0 && digests[place + by];
  const step = (by) => neighbour(by) && openPhoto(neighbour(by));
  grid?.pointAt(digest);
  // Only to have it at hand. Its own view will tell of any failure.
  if (neighbour(1)) pictureUrl(`${neighbour(1)}/large`).catch(() => {});

  const answer = labelling({
    targets: () => [photo],
    likely: () => photo.candidates,
    sent: async (stored) => (await stored) && router.photo === view && step(1),
  });
  const evidence = { key: "v", label: "Evidence", run: () => showEvidence(photo) };
  const grounds = h("div.grounds");
  get(`photos/${digest}/grounds`).then((said) =>
    fill(
      grounds,
      said.map((each) => h("p", each)),
    ),
  );
  const [title, choices, footer] = [h("div.grow"), h("div.stack"), h("footer.bar")];
  const moves = [
    { key: "ArrowLeft", label: "Previous", repeats: true, run: () => step(-1) },
    { key: "ArrowRight", label: "Next", repeats: true, run: () => step(1) },
  ];
  const close = { key: "Escape", label: "Close", run: closePhoto };
  let answerCommands = [];

  function draw() {
    const list = candidateList(photo.candidates, answer);
    const shown = [answer.confirm(photo.candidates[0]), ...answer.others];
    answerCommands = [...shown, ...list.commands];
    fill(title, heading(photo));
    fill(choices, answersSoFar(photo), list.element);
    const position = place >= 0 && [
      buttons(moves),
      h("span.faint", `${number(place + 1)} of ${number(digests.length)}`),
    ];
    fill(footer, position, h("span.grow"), buttons(shown));
  }

  draw();
  const view = {
    element: h(
      "section.view",
      { "aria-label": "Photo", tabindex: -1 },
      h("header.bar", title, button(evidence), button(close, "quiet")),
      h(
        "div.compare",
        h("div.with-strip", zoom.element, nearestStrip(digest)),
        h("div.aside", grounds, choices),
      ),
      footer,
    ),
    commands: () => [...answerCommands, evidence, ...moves, ...zoom.commands, close],
    focus: () => view.element.focus(),
    async refresh() {
      const now = await get(`photos/${digest}`);
      // A refit must not reorder the digits under a finger.
      const isAnswered = JSON.stringify(now.answers) !== JSON.stringify(photo.answers);
      photo = isAnswered ? now : { ...photo, seen: now.seen };
      if (isAnswered) draw();
    },
  };
  return view;
}
