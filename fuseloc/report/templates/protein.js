// The view of one protein.

const FULL_COLOUR_SHIFT = 3;

function drawCell(data, protein) {
  const cell = byId("cell-drawing").content.firstElementChild.cloneNode(true);
  const shadeOf = (part) => (part in data.parts ? shade(data, protein.probabilities[data.parts[part]]) : { fill: "#fff", ink: "#000" });
  for (const group of cell.querySelectorAll("[data-part]")) {
    const [part, label] = [group.dataset.part, group.querySelector("text")];
    const column = data.parts[part];
    if (part === "Plastid" && (data.locations[column] !== part || !data.columns.includes(column))) {
      group.remove();
      continue;
    }
    group.setAttribute("fill", shadeOf(part).fill);
    // Lines must stand out from a dark cytoplasm, and from a dark organelle.
    if (label.dataset.on === "Cytoplasm" && shadeOf("Cytoplasm").ink === "#fff") group.setAttribute("stroke", "#fff");
    for (const detail of group.querySelectorAll(".detail")) detail.setAttribute("stroke", shadeOf(part).ink === "#fff" ? "#fff" : "#3d4a57");
    label.setAttribute("stroke", "none");
    label.setAttribute("fill", shadeOf(label.dataset.on ?? part).ink);
    if (column === undefined) continue;
    if (protein.called.includes(data.locations[column])) label.setAttribute("font-weight", "bold");
    const value = document.createElementNS(cell.namespaceURI, "tspan");
    value.textContent = ` ${twoPlaces(protein.probabilities[column])}`;
    if (label.dataset.lines) for (const [name, to] of [["x", label.getAttribute("x")], ["dy", 16]]) value.setAttribute(name, to);
    label.append(data.locations[column], value);
  }
  return cell;
}

function locationRows(data, protein) {
  const likeliestFirst = [...data.columns].sort((a, b) => protein.probabilities[b] - protein.probabilities[a]);
  return likeliestFirst.map((column) => {
    const [name, probability] = [data.locations[column], protein.probabilities[column]];
    const marks = ["called", "known"].filter((kind) => protein[kind].includes(name));
    return element(
      "tr",
      { class: marks.join(" ") },
      element("th", { scope: "row" }, name),
      element("td", {}, element("div", { class: "bar", style: `width:${100 * probability}%` })),
      element("td", { class: "number" }, twoPlaces(probability)),
      element("td", {}, marks.join(", ")),
    );
  });
}

function termsOf(data, protein) {
  const { node, percent, called } = data.terms;
  const term = (row) => ({ node: node[row], id: data.go[node[row]][0], name: data.go[node[row]][1] });
  return rowsOf(data.terms, protein).map((row) => ({ ...term(row), probability: percent[row] / 100, called: called[row] }));
}

function shiftCell(shift) {
  if (shift === null) return element("td", { class: "heat", title: "No call" }, "–");
  const size = Math.abs(shift).toFixed(1);
  const style = `--strength:${Math.min(1, Math.abs(shift) / FULL_COLOUR_SHIFT)}`;
  const sign = size === "0.0" ? "" : shift > 0 ? "+" : "−";
  return element("td", { class: `heat ${shift > 0 ? "towards" : "away"}`, style }, sign + size);
}

function reasonsTable(data, protein, terms) {
  const rows = rowsOf(data.reasons, protein);
  if (!rows.length) return element("p", {}, "This model does not give reasons for its calls.");
  const targets = rows.map((row) => {
    const name = data.reasons.target[row];
    const term = terms.find((term) => term.id === name);
    return {
      isTerm: Boolean(term),
      label: term ? termLink(term.id, term.name) : name,
      probability: term?.probability ?? protein.probabilities[data.locations.indexOf(name)] ?? null,
      called: protein.called.includes(name),
      shifts: data.sources.map((_, column) => decimal(data, data.reasons.shifts[row * data.sources.length + column], 100)),
    };
  });
  targets.sort((a, b) => b.probability - a.probability);
  const line = ({ label, probability, called, shifts }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row", class: called ? "called" : "" }, label),
      element("td", { class: "number" }, twoPlaces(probability)),
      shifts.map(shiftCell),
    );
  const heading = (name) => element("th", { scope: "col", class: data.sources.length > 3 ? "upright" : "" }, element("span", {}, name));
  const termLines = targets.filter((target) => target.isTerm).map(line);
  const termsHeading = element("tr", { class: "group" }, element("th", { colspan: 2 }, "Most specific GO calls"));
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, element("td"), ["Probability", ...data.sources].map(heading))),
    element("tbody", {}, targets.filter((target) => !target.isTerm).map(line), termLines.length ? termsHeading : [], termLines),
  );
}

function supportLists(data, protein) {
  const { source, other, weight } = data.support;
  const rows = rowsOf(data.support, protein);
  const item = (row) => {
    const relative = data.byId.get(other[row]);
    const known = relative?.known.length ? `; known: ${relative.known.join(", ")}` : "";
    const facts = element("span", { class: "aside" }, ` (${Number(weight[row].toPrecision(2))}${known})`);
    return [relative ? proteinLink(relative.id) : other[row], facts];
  };
  const lists = [...new Set(rows.map((row) => source[row]))].map((name) =>
    element("p", {}, element("b", {}, `${name}: `), separated(rows.filter((row) => source[row] === name).map(item), ", ")),
  );
  return lists.length ? [element("h3", {}, "Partners and homologues that counted, with their weights"), ...lists] : [];
}

function signalList(data, protein) {
  const { signal, start, end } = data.signals;
  const rows = rowsOf(data.signals, protein);
  const spans = (name) => rows.filter((row) => signal[row] === name).map((row) => `${start[row]}–${end[row]}`);
  const lines = [...new Set(rows.map((row) => signal[row]))].map((name) => `${name}: residues ${spans(name).join(", ")}`);
  return (lines.length ? lines : ["None found."]).map((line) => element("p", {}, line));
}

// Fills in the blanks that subgraph.py left; it has done the layout, and escaped the names.
function subgraphSvg(data, protein, terms) {
  const { frame, nodes, outlines, margin, narrowest } = data.drawing;
  const filled = (text, blanks) => text.replace(/\{(\w+)\}/g, (_, name) => blanks[name]);
  const places = new Map(rowsOf(data.placed, protein).map((row) => [data.placed.node[row], data.placed.x[row]]));
  let [links, boxes, width, height] = ["", "", narrowest, 40];
  for (const [node, x] of places) {
    const { probability, called } = terms.find((term) => term.node === node) ?? { probability: 0, called: 0 };
    for (const parent of nodes[node].parents) links += filled(nodes[node].link, { x, above: places.get(parent) });
    boxes += filled(nodes[node].box, { x, ...shade(data, probability), outline: outlines[called], probability: twoPlaces(probability) });
    [width, height] = [Math.max(width, x + margin), Math.max(height, nodes[node].foot)];
  }
  return filled(frame, { links, boxes, width, height });
}

function termTable(terms) {
  const line = (term) =>
    element(
      "tr",
      {},
      element("td", {}, termLink(term.id, term.id)),
      element("td", {}, term.name),
      element("td", { class: "number" }, twoPlaces(term.probability)),
      element("td", {}, term.called ? "yes" : ""),
    );
  return [
    element("thead", {}, element("tr", {}, ["Term", "Name", "Probability", "Called"].map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, [...terms].sort((a, b) => b.probability - a.probability).map(line)),
  ];
}

function showProtein(data, id) {
  const protein = data.byId.get(id);
  byId("name").textContent = id;
  byId("details").hidden = !protein?.location;
  if (!protein) return byId("facts").replaceChildren("This report has no such protein.");
  const facts = [
    protein.location ? ["Called in ", element("b", {}, protein.called.join(", ") || "no location"), "."] : "No call.",
    protein.known.length ? ` Known: ${protein.known.join(", ")}.` : "",
    protein.note && ` Note: ${protein.note}.`,
  ];
  byId("facts").replaceChildren(...facts.flat(), ...databaseLinks(id));
  if (!protein.location) return;

  const terms = termsOf(data, protein);
  const [cell, subgraph] = [drawCell(data, protein), subgraphSvg(data, protein, terms)];
  byId("cell").replaceChildren(cell);
  byId("where").replaceChildren(...locationRows(data, protein));
  byId("why").replaceChildren(reasonsTable(data, protein, terms));
  byId("support").replaceChildren(...supportLists(data, protein));
  byId("signals").replaceChildren(...signalList(data, protein));
  byId("subgraph").innerHTML = subgraph;
  byId("terms").replaceChildren(...termTable(terms));
  const save = (name, svg) => download(`${id.replace(/[^\w.-]+/g, "_")}-${name}.svg`, "image/svg+xml", svg);
  byId("save-cell").onclick = () => save("cell", new XMLSerializer().serializeToString(cell));
  byId("save-subgraph").onclick = () => save("subgraph", subgraph);
}

