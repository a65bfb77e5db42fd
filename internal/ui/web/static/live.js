// Keeps a page current by fetching it again. Only the parts that changed are replaced, so that typing, focus and open folds survive.
const shown = new WeakMap();
const main = document.querySelector("main");
for (const part of main.children) shown.set(part, part.outerHTML);

function update(fresh) {
  const focused = document.activeElement.id;
  const open = [...main.querySelectorAll("details[open]")].map((fold) => fold.id);
  const old = [...main.children];
  const parts = [...fresh.children].map((part) => {
    const same = old.find((candidate) => shown.get(candidate) === part.outerHTML);
    if (!same) shown.set(part, part.outerHTML);
    return same ?? part;
  });
  for (const part of old) if (!parts.includes(part)) part.remove();
  parts.forEach((part, i) => {
    if (main.children[i] !== part) main.insertBefore(part, main.children[i] ?? null);
  });
  for (const id of open) document.getElementById(id)?.setAttribute("open", "");
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// A link has no id by which its focus could be given back, and a selection has none either.
const inUse = () => !getSelection().isCollapsed || main.querySelector(":focus-visible:not([id])");

async function refresh() {
  let live = true;
  try {
    if (!document.hidden && !inUse()) {
      const response = await fetch(location.href);
      if (response.status === 401 || response.status === 404) return location.reload();
      if (response.ok) {
        const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
        live = fresh.hasAttribute("data-live");
        update(fresh);
      }
    }
  } catch {
    // The server may be restarting.
  }
  if (live) setTimeout(refresh, 2000);
}
setTimeout(refresh, 2000);
