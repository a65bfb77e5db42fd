// Keeps a page current by fetching it again. It changes only the nodes that differ, so that typing, focus,
// a selection, a scroll position and an open fold all survive.
const main = document.querySelector("main");
const stale = document.getElementById("stale");

// What a person has typed, or the token that makes a form count once, is theirs and not the server's.
const isTheirs = (node) => node.matches("textarea, select, input:not([type=hidden]), [name=once]");
const hasDraft = (node) => [...(node.querySelectorAll?.("textarea") ?? [])].some((box) => box.value.trim());
const alike = (a, b) => a.nodeName === b.nodeName && a.id === b.id;

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (isTheirs(old) || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = [...old.childNodes];
  const wanted = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((candidate) => alike(candidate, child));
    if (at < 0) return child;
    const [kept] = spare.splice(at, 1);
    morph(kept, child);
    return kept;
  });
  for (const gone of spare) {
    if (hasDraft(gone)) gone.setAttribute("data-kept", "");
    else gone.remove();
  }
  // Only text and new nodes are moved where that will do, since an element that moves loses its focus and its scroll.
  let next = old.firstChild;
  for (const node of wanted) {
    while (next && next !== node && node.nodeType === Node.ELEMENT_NODE && node.parentNode === old &&
      (next.nodeType !== Node.ELEMENT_NODE || spare.includes(next))) next = next.nextSibling;
    if (next === node) next = next.nextSibling;
    else old.insertBefore(node, next);
  }
}

function update(fresh) {
  const focused = document.activeElement;
  morph(main, fresh);
  if (document.activeElement === focused) return;
  const link = focused.getAttribute("href"); // its row may have moved to another list
  (focused.isConnected ? focused : link && main.querySelector(`a[href="${CSS.escape(link)}"]`))?.focus({ preventScroll: true });
}

let current = new Date();

function doubt(why) {
  const words = why && `${why} This is how things stood at ${current.toLocaleTimeString()}.`;
  if (stale.textContent !== words) stale.textContent = words;
  stale.hidden = !why;
  document.body.classList.toggle("stale", Boolean(why));
}

async function refresh() {
  try {
    const response = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
    if (response.status === 401 || response.status === 404) {
      if (!hasDraft(main)) return location.reload();
      return doubt("You are no longer signed in, or can no longer see this. Copy what you have typed, and reload.");
    }
    if (!response.ok) return doubt("Colony cannot show this just now.");
    update(new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main"));
    current = new Date();
    doubt("");
  } catch {
    doubt("Colony's server does not answer.");
  }
}

(async () => {
  while (main.dataset.live) {
    await new Promise((resolve) => setTimeout(resolve, Number(main.dataset.live)));
    while (document.hidden) {
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    }
    await refresh();
  }
})();
