// Loads photos as they come into view. An <img> cannot send the token, so they are fetched.

import { h } from "./dom.js";
import { get } from "./server.js";

// Few, so that the page's other requests do not queue behind them.
const AT_ONCE = 3;
const KEPT_BYTES = 200e6;

const kept = new Map();
// The width of each image that is in view and not yet asked for.
const waiting = new Map();
const paths = new WeakMap();
let [keptBytes, loading] = [0, 0];

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting, boundingClientRect } of entries) {
      if (isIntersecting) waiting.set(target, Math.round(boundingClientRect.width));
      else waiting.delete(target);
    }
    loadMore();
  },
  { scrollMargin: "400px" },
);

/** The largest first, as those are what the view is about. */
function loadMore() {
  for (const [image] of [...waiting].sort(([, a], [, b]) => b - a)) {
    if (loading >= AT_ONCE) return;
    waiting.delete(image);
    watcher.unobserve(image);
    if (!image.isConnected) continue;
    loading++;
    pictureUrl(paths.get(image))
      .then((url) => (image.src = url))
      .catch((error) =>
        image.replaceWith(h("span.missing", { title: error.message }, "No picture")),
      )
      .finally(() => (loading--, loadMore()));
  }
}

/** `path` is a digest and a size, as in "9f…/large". */
export async function pictureUrl(path) {
  if (kept.has(path)) return kept.get(path).url;
  const blob = await get(`pictures/${path}`, { read: "blob" });
  if (!kept.has(path)) {
    for (const [oldest, { url, size }] of kept) {
      if (keptBytes < KEPT_BYTES) break;
      URL.revokeObjectURL(url);
      kept.delete(oldest);
      keptBytes -= size;
    }
    kept.set(path, { url: URL.createObjectURL(blob), size: blob.size });
    keptBytes += blob.size;
  }
  return kept.get(path).url;
}

export const thumbnail = (digest) => picture(digest, "small");

export function picture(digest, size) {
  const path = `${digest}/${size}`;
  const image = h("img", { alt: "", draggable: "false", src: kept.get(path)?.url });
  if (!kept.has(path)) {
    paths.set(image, path);
    watcher.observe(image);
  }
  return h("span.picture", image);
}
