// Why a photo has its label.

import { fill, h } from "../dom.js";
import { openPhoto } from "../router.js";
import { get } from "../server.js";
import { tile } from "./photo-grid.js";

export function evidencePanel(digest) {
  const [grounds, nearest] = [h("div"), h("div.nearest", h("p.faint", "Looking…"))];
  const link = (photo) => h("button.cell", { onclick: () => openPhoto(photo.digest) }, tile(photo));
  get(`photos/${digest}/grounds`).then((said) =>
    fill(
      grounds,
      said.map((each) => h("p", each)),
    ),
  );
  get(`photos/${digest}/nearest`).then((photos) => fill(nearest, photos.map(link)));
  const element = h("section", grounds, h("h2", "Nearest photos"), nearest);
  return { element, command: { key: "v", label: "Evidence", run: () => element.scrollIntoView() } };
}
