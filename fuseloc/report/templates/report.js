// Chooses the view from the address: #overview, #proteins, #proteins=LIST or #protein=ID.

unpack(byId("data")).then((data) => {
  const showList = setUpTable(data);

  function showView() {
    const start = data.proteins.length === 1 ? ["protein", data.ids[0]] : ["overview", ""];
    const [asked] = new URLSearchParams(location.hash.slice(1));
    const [view, value] = asked && byId(`view-${asked[0]}`) ? asked : start;
    for (const other of document.querySelectorAll("[id^=view-]")) other.hidden = other.id !== `view-${view}`;
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
    if (view === "protein") showProtein(data, value);
    if (view === "proteins" && value) {
      showList(value);
      history.replaceState(null, "", "#proteins"); // so that coming back keeps the filters as they were left
    }
    return byId(`view-${view}`);
  }

  showView();
  addEventListener("hashchange", () => {
    showView().querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
});
