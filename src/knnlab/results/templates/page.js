// The page reads without this script, which adds saving, enlarging, finding and a choice of theme.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

async function offerFiles(figure) {
  for (const link of all("a[download]", figure)) {
    link.href ||= figure.querySelector("img").src;
    let file = await fetch(link.href);
    if (link.download.endsWith(".svgz")) {
      const unpacked = file.body.pipeThrough(new DecompressionStream("gzip"));
      file = new Response(unpacked, { headers: { "Content-Type": "image/svg+xml" } });
    }
    link.href = URL.createObjectURL(await file.blob());
    link.download = link.download.replace(/\.svgz$/, ".svg");
  }
}

function enlarge(image) {
  const dialog = document.querySelector("dialog");
  dialog.replaceChildren(dialog.firstChild, image.cloneNode());
  dialog.onclick = () => dialog.close();
  dialog.showModal();
}

function followReader(nav) {
  const places = all("a", nav).map((link) => [link, document.getElementById(link.getAttribute("href").slice(1))]);
  function mark() {
    const isReached = ([, place]) => place.checkVisibility() && place.getBoundingClientRect().top < 120;
    const [link] = places.findLast(isReached) ?? places[0];
    if (link.ariaCurrent) return;
    for (const [other] of places) other.ariaCurrent = other === link ? "location" : null;
    document.querySelector(".place").textContent = link.closest("nav > ul > li").firstChild.textContent;
    link.scrollIntoView({ block: "nearest" });
  }
  addEventListener("scroll", mark, { passive: true });
  mark();
  for (const [link, place] of places) {
    link.onclick = () => {
      for (const fold of all("details")) fold.open ||= fold.contains(place);
      nav.togglePopover(false);
    };
  }
}

function offerSearch(nav) {
  const box = nav.querySelector("input");
  box.hidden = false;
  box.oninput = () => {
    const words = box.value.toLowerCase().match(/\S+/g) ?? [];
    const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
    nav.classList.toggle("finding", words.length > 0);
    for (const chapter of all("nav > ul > li")) {
      const title = chapter.firstChild.textContent;
      const entries = all("li", chapter);
      for (const entry of entries) {
        const figure = entry.matches(".to-figure") && document.querySelector(entry.firstChild.hash);
        entry.hidden = !matches(`${title} ${entry.textContent} ${figure ? figure.textContent : ""}`);
      }
      chapter.hidden = !matches(title) && entries.every((entry) => entry.hidden);
    }
  };
}

function offerTheme(button) {
  const style = document.documentElement.style;
  button.hidden = false;
  button.onclick = () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  };
}

for (const button of all(".enlarge")) button.onclick = () => enlarge(button.firstChild);
all("figure").forEach(offerFiles);
all("nav").forEach(followReader);
all("nav").forEach(offerSearch);
all(".theme").forEach(offerTheme);
addEventListener("beforeprint", () => {
  const closed = all("details:not([open])");
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});
