// Keeps the app for use with no signal. `maizescan app build` puts FILE_HASHES, each file's hash, above this.
//
// A file is cached under its hash, and only if it has that hash. So a version can see none but its own files, a broken
// download resumes where it stopped, and an update fetches only what changed.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const CACHE_NAME = `maizescan:${scope}`;

/** @type {Map<string, string>} */
// @ts-expect-error: only the built file has it.
const hashes = new Map(Object.entries(FILE_HASHES));

worker.oninstall = (event) => event.waitUntil(Promise.all([...hashes.keys()].map(fileNamed)));

worker.onmessage = () => worker.skipWaiting(); // The user chose to update now.

worker.onactivate = (event) => event.waitUntil(dropOldFiles().then(() => worker.clients.claim()));

worker.onfetch = (event) => {
  const [url] = event.request.url.split(/[?#]/);
  const name = url.slice(scope.length) || "index.html";
  if (event.request.method === "GET" && url.startsWith(scope) && hashes.has(name)) event.respondWith(fileNamed(name));
};

/** @param {string} name */
function keyOf(name) {
  return `${scope}${name}?${encodeURIComponent(String(hashes.get(name)))}`;
}

/** @param {string} name */
async function fileNamed(name) {
  const cache = await caches.open(CACHE_NAME);
  const cached = await cache.match(keyOf(name));
  if (cached) return cached;

  const fetched = await fetch(scope + name.replace("index.html", ""), {
    integrity: hashes.get(name),
    cache: "no-cache",
  });
  // A new response, since one that came through a redirect cannot answer a navigation.
  const response = new Response(fetched.body, {
    headers: { "Content-Type": fetched.headers.get("Content-Type") ?? "" },
  });
  await cache.put(keyOf(name), response.clone());
  return response;
}

async function dropOldFiles() {
  const cache = await caches.open(CACHE_NAME);
  const stored = await cache.keys();
  const { installing, waiting } = worker.registration;
  if (installing || waiting) return; // Some may be the next version's.
  const current = new Set([...hashes.keys()].map(keyOf));
  await Promise.all(stored.filter(({ url }) => !current.has(url)).map((request) => cache.delete(request)));
}
