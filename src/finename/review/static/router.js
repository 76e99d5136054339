// Shows the view that the address names, and a photo on top of it.
//
// A view is {title, element, commands()}, and may have focus(), refresh(),
// undoing(step, undone) and a `grid` whose photos the photo view steps through.

import { empty, fill, h } from "./dom.js";
import { oneAtATime, run } from "./run.js";

const main = document.getElementById("view");
const PHOTO = "/photo/";

/** Fires "moved" when the address has changed. */
export const router = Object.assign(new EventTarget(), { path: null, view: null, photo: null });

let makers = null;
let [viewTurn, photoTurn] = [0, 0];

export const front = () => router.photo ?? router.view;

export function start(viewMakers, photoMaker) {
  makers = { views: viewMakers, photo: photoMaker };
  addEventListener("popstate", () => route());
  return route();
}

export function go(path, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", `#/${path}`);
  return route();
}

export const openPhoto = (digest) =>
  go(router.path + PHOTO + digest, { replace: Boolean(router.photo) });
export const closePhoto = () => go(router.path, { replace: true });
export const reopen = () => route({ afresh: true });

export const refresh = oneAtATime(async () => {
  await Promise.all([router.view?.refresh?.(), router.photo?.refresh?.()]);
});

/** To what a step was about, and at once, since the next key is meant for that. */
export function turnBack(step, undone) {
  const { path, digest } = placeOf(step.at ?? "");
  router.view?.undoing?.(step, undone);
  if (!router.photo) router.view?.grid?.returnTo(step.targets ?? []);
  else if (digest && path === router.path && step.at !== location.hash) openPhoto(digest);
}

function placeOf(hash) {
  const [named, digest] = hash.slice(2).split(PHOTO);
  return { path: named || "classes", digest };
}

async function route({ afresh = false } = {}) {
  const { path, digest } = placeOf(location.hash);
  if (afresh || path !== router.path) await showView(path);
  if (path === router.path) await showPhoto(digest);
}

async function showView(path) {
  const [turn, [name, argument]] = [++viewTurn, path.split("/")];
  Object.assign(router, { path, view: null });
  router.dispatchEvent(new Event("moved"));
  main.setAttribute("aria-busy", "true");
  const maker = Object.hasOwn(makers.views, name) ? makers.views[name] : makers.views.classes;
  const view = await maker(argument).catch(failed);
  if (turn !== viewTurn) return;
  main.removeAttribute("aria-busy");
  router.view = view;
  fill(main, view.element);
  document.title = `${view.title} · finename`;
  refresh(); // The run may have changed while the view was loading.
}

async function showPhoto(digest) {
  const [turn, before, { version }] = [++photoTurn, router.photo, run.state];
  // Until the next photo shows, a key must not answer for the last one.
  if (before) before.commands = () => [];
  const photo = digest ? await makers.photo(digest, router.view?.grid).catch(failed) : null;
  if (turn !== photoTurn) return;
  before?.element.remove();
  router.photo = photo;
  main.inert = Boolean(photo);
  if (photo) {
    photo.element.classList.add("sheet");
    main.after(photo.element);
  }
  front()?.focus?.();
  if (version !== run.state.version) refresh();
}

function failed(error) {
  const back = h("a", { href: "#/classes" }, "Go to the classes");
  const element = h("div.view", empty("This cannot be shown", h("p", error.message), back));
  return { title: "Problem", element, commands: () => [] };
}
