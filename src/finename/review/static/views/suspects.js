// The given labels that their photos speak against, each with a suggested label.

import { label } from "../answers.js";
import { empty, h } from "../dom.js";
import { buttons } from "../keys.js";
import { labelling } from "../parts/labelling.js";
import { photoGrid } from "../parts/photo-grid.js";
import { thumbnail } from "../pictures.js";
import { openPhoto } from "../router.js";
import { get } from "../server.js";
import { counted, described } from "../words.js";

export async function suspectsView() {
  const suggested = new Map((await get("suspects")).map(({ digest, ...own }) => [digest, own]));
  const suggestion = (photo) => suggested.get(photo.digest);
  const line = (word, name) => h("span.clipped", h("span.faint", `${word} `), name);
  const grid = photoGrid({
    label: "Suspects",
    draw: (photo) => [
      thumbnail(photo.digest),
      h("span.said", line("Is", photo.name), line("Try", suggestion(photo).name)),
    ],
    isLeft: (photo) => !photo.isGiven,
    open: (photo) => openPhoto(photo.digest),
  });
  const answer = labelling({
    targets: () => grid.targets,
    likely: () => [suggestion(grid.targets[0]), { id: grid.targets[0].classId }],
    sent: () => grid.advance(),
  });

  /** A command that gives each chosen photo its own `classOf(photo)`. */
  const settle = (key, name, done, classOf) => ({
    key,
    label: name,
    run() {
      const photos = grid.targets;
      if (!photos.length) return;
      const groups = photos.map((photo) => ({ photos: [photo], classes: [classOf(photo)] }));
      const targets = photos.map((photo) => photo.digest);
      label(groups, `${described(photos)}: ${done}`, { targets });
      grid.advance();
    },
  });
  const commands = [
    settle("y", "Take the suggestion", "suggestion taken", suggestion),
    settle("c", "Keep the label", "label kept", ({ classId, name }) => ({ id: classId, name })),
    ...answer.others,
  ];

  await grid.show([...suggested.keys()]);
  if (!suggested.size) grid.element.prepend(empty("No given label looks wrong"));
  const summary = `${counted(suggested.size, "given label")}, the likeliest to be wrong first`;
  return {
    title: "Suspects",
    grid,
    element: h(
      "div.view",
      h("header.bar", h("div.grow", h("h1", "Suspect labels"), h("p.faint", summary))),
      grid.element,
      h("footer.bar", h("span.faint.grow", "Some are only hard photos."), buttons(commands)),
    ),
    commands: () => commands,
    focus: () => grid.focus(),
    refresh: () => grid.refresh(),
  };
}
