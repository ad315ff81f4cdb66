// Shows the view that the address names, and returns to the same place and focus on Back.

const linksOf = (view) => [...view.querySelectorAll("a[href^='#']")];

unpack(byId("data")).then((data) => {
  data.find = nameFinder(data.proteins);
  const views = new Map([
    ["overview", () => {}],
    ["proteins", setUpTable(data)],
    ["protein", (asked) => showProtein(data, asked.get("protein"))],
    ["enrich", (asked) => showList(data, asked)],
  ]);
  const start = data.proteins.length === 1 ? address({ protein: data.proteins[0].id }) : "#overview";
  const reportTitle = document.title;
  let view;

  function showView() {
    const asked = [location.hash, start].map((hash) => new URLSearchParams(hash.slice(1))).find((one) => views.has([...one.keys()][0]));
    const [name] = asked.keys();
    view = byId(`view-${name}`);
    for (const other of views.keys()) byId(`view-${other}`).hidden = other !== name;
    views.get(name)(asked);
    for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash.split(/[=&]/)[0] === `#${name}` ? "page" : "false");
    document.title = name === "protein" ? `${byId("name").textContent} · fuseloc` : reportTitle;
  }

  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#']");
    if (!link) return;
    const boxes = [...view.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]);
    history.replaceState({ top: scrollY, boxes, link: linksOf(view).indexOf(link) }, "");
  });

  addEventListener("hashchange", () => {
    showView();
    const { top, boxes, link } = history.state ?? { top: 0, boxes: [], link: -1 };
    (linksOf(view)[link] ?? view.querySelector("h1")).focus({ preventScroll: true });
    boxes.forEach((place, box) => view.querySelectorAll(".scroll")[box].scrollTo(...place));
    scrollTo(0, top);
  });

  addEventListener("beforeprint", () => {
    for (const folded of document.querySelectorAll("details")) folded.open = true;
  });

  history.scrollRestoration = "manual";
  showView();
});
