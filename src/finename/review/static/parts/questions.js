// The queue's three kinds of question. Each gives {heading, hint, body, answers, keys}, or null
// where it has been settled meanwhile, and calls `sent` with the promise of its answer.

import { keepApart, merge, rename } from "../answers.js";
import { h } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { openPhoto } from "../router.js";
import { run } from "../run.js";
import { get } from "../server.js";
import { sizeOf } from "../words.js";
import { crop, framed } from "./boxes.js";
import { askAboutBurst } from "./burst.js";
import { candidateList } from "./candidates.js";
import { askToMerge, askToRename, bestNamedFirst } from "./class-edits.js";
import { labelling } from "./labelling.js";
import { askToSplit } from "./split.js";

export async function photoQuestion(question, sent) {
  const photo = await get(`photos/${question.digest}`);
  if (photo.digest !== question.digest) return null;
  const likely = () => photo.candidates;
  const answer = labelling({ targets: () => [photo], likely, sent, drawn: "queue", question });
  const zoom = framed(photo, photo.file, { choose: (other) => openPhoto(other.digest) });
  const list = candidateList(likely(), answer);
  const burst = { key: "b", label: "Burst", run: () => sent(askAboutBurst(photo, question)) };
  const open = { key: "Enter", label: "Open", run: () => openPhoto(photo.digest) };
  const more = [photo.burst.length > 1 && burst, run.state.hasBoxes && open].filter(Boolean);
  return {
    photo,
    heading: `What is in this ${photo.box ? "box" : "photo"}?`,
    hint: `${photo.box ? "The yellow box of " : ""}${photo.file} is labelled ${photo.name}. Choose by its digit, or relabel it with any name.`,
    body: h("div.compare", zoom.element, h("div.aside", crop(photo), list.element)),
    answers: [answer.confirm(photo.candidates[0]), ...answer.others, ...more],
    keys: [...list.commands, ...zoom.commands()],
  };
}

function sampleOf(each) {
  const link = ({ digest, file }) =>
    h("button.cell", { "aria-label": file, onclick: () => openPhoto(digest) }, thumbnail(digest));
  return h(
    "section",
    h("div.caption", h("h2.clipped", each.name), h("span.faint", sizeOf(each))),
    h("div.scroller", h("div.grid.photos", each.photos.map(link))),
  );
}

const samples = ({ ids }) => Promise.all(ids.map((id) => get(`classes/${id}/sample`)));

export async function sameQuestion(question, sent) {
  const pair = await samples(question);
  if (pair[0].id === pair[1].id || pair.some((each) => !each.count)) return null;
  const [kept, other] = bestNamedFirst(pair);
  return {
    heading: "Are these two classes one?",
    hint: `If they are, the class is called ${kept.name}.`,
    body: h("div.pair", [kept, other].map(sampleOf)),
    answers: [
      {
        key: "y",
        label: "Yes, one class",
        isMain: true,
        run: () => sent(merge([other], kept, question)),
      },
      {
        key: "m",
        label: "One, by another name",
        run: () => sent(askToMerge([other, kept], question)),
      },
      { key: "n", label: "No, two", run: () => sent(keepApart(kept, other, question)) },
    ],
  };
}

export async function nameQuestion(question, sent) {
  const [own] = await samples(question);
  if (own.id !== question.ids[0] || !own.count) return null;
  const keep = {
    key: "c",
    label: "The name is right",
    run: () => sent(rename(own, own.name, question)),
  };
  return {
    heading: "What is this group?",
    hint: own.isUnnamed
      ? "No name was found that fits it."
      : `It is called ${own.name}, which may be wrong.`,
    body: h("div.pair", sampleOf(own)),
    answers: [
      { key: "n", label: "Name it", isMain: true, run: () => sent(askToRename(own, question)) },
      ...(own.isUnnamed ? [] : [keep]),
      { key: "p", label: "It is two kinds", run: () => sent(askToSplit(own, question)) },
    ],
  };
}
