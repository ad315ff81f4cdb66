// One protein's drawings: the cell, the GO subgraph and the track along its sequence.

const filled = (text, blanks) => text.replace(/\{(\w+)\}/g, (_, name) => blanks[name]);
const svgText = (text) => text.replace(/[\0-\x1f]/g, " ").replace(/[&<>{}]/g, (mark) => `&#${mark.charCodeAt(0)};`);

function shade(data, probability) {
  const [fill, ink] = data.shades[percentOf(probability)];
  return { fill, ink };
}

// A drawing shrinks to `least` of its size, and then scrolls.
function showSvg(holder, svg, least) {
  holder.innerHTML = svg;
  holder.firstElementChild.style.setProperty("--least", `${least * holder.firstElementChild.getAttribute("width")}px`);
}

function writeLabel(data, protein, label, location) {
  const probability = twoPlaces(probabilityOf(data, protein, location));
  const value = document.createElementNS(label.namespaceURI, "tspan");
  value.textContent = ` ${probability}`;
  if (label.dataset.lines) for (const [name, to] of [["x", label.getAttribute("x")], ["dy", 17]]) value.setAttribute(name, to);
  label.append(location, value);
  if (belowThreshold(data, protein, location)) label.setAttribute("font-style", "italic");
  else if (protein.called.includes(location)) label.setAttribute("font-weight", "bold");
}

function cellSvg(data, protein) {
  const cell = byId("cell-drawing").content.firstElementChild.cloneNode(true);
  const shadeOf = (part) => (part in data.parts ? shade(data, probabilityOf(data, protein, data.parts[part])) : { fill: "#fff", ink: "#000" });
  const isDark = (part) => shadeOf(part).ink === "#fff";
  // A location such as "Others" may cover plastids, and that is no reason to draw one in yeast.
  const isOwn = (part) => data.shown.includes(data.parts[part]) && Object.values(data.parts).filter((name) => name === data.parts[part]).length === 1;
  for (const group of cell.querySelectorAll("[data-optional]")) {
    if (![group, ...group.querySelectorAll("[data-part]")].some(({ dataset }) => isOwn(dataset.part))) group.remove();
  }
  for (const group of cell.querySelectorAll("[data-part], [data-label]")) {
    const [part, label] = [group.dataset.part ?? group.dataset.label, group.querySelector("text")];
    if (group.dataset.part) group.setAttribute("fill", shadeOf(part).fill);
    for (const detail of group.querySelectorAll(".detail")) detail.setAttribute("stroke", isDark(part) ? "#fff" : cell.getAttribute("stroke"));
    if (!label) continue;
    if ((label.dataset.on === "Cytoplasm" || part === "Nucleus") && isDark("Cytoplasm")) group.setAttribute("stroke", "#fff");
    label.setAttribute("stroke", "none");
    label.setAttribute("fill", shadeOf(label.dataset.on ?? part).ink);
    if (part in data.parts) writeLabel(data, protein, label, data.parts[part]);
  }
  let height = 0;
  for (const panel of cell.querySelectorAll("[data-height]")) {
    panel.setAttribute("transform", `translate(0 ${height})`);
    height += Number(panel.dataset.height);
  }
  const [title, name] = [cell.querySelector(".title"), displayName(protein)];
  title.textContent = name;
  title.setAttribute("font-size", Math.min(16, Math.floor(800 / name.length)));
  cell.setAttribute("height", height);
  cell.setAttribute("viewBox", `0 0 ${cell.getAttribute("width")} ${height}`);
  return new XMLSerializer().serializeToString(cell);
}

// As `subgraph_svg` in subgraph.py, which has done the layout.
function subgraphSvg(data, protein, terms) {
  const [parts, title] = [data.subgraph, displayName(protein)];
  const places = new Map(protein.rows("placed").map(({ node, x }) => [node, x]));
  let [links, boxes, width, height] = ["", "", Math.max(parts.narrowest, 10 * [...title].length), parts.top];
  for (const [name, x] of places) {
    const [depth, parents, boxWidth, label] = parts.nodes[name];
    const { probability, called } = terms.get(name) ?? { probability: 0 };
    const [top, half] = [parts.top + parts.row_height * depth, boxWidth / 2];
    const [start, through] = [top - parts.row_height + parts.box_height, label ? 0 : parts.box_height];
    for (const parent of parents) links += filled(parts.link, { above: places.get(parent), start, bend: (start + top) >> 1, x, top, through });
    if (label) {
      const look = { ...shade(data, probability), outline: called ? parts.called : parts.not_called, probability: twoPlaces(probability) };
      boxes += filled(parts.box, { x, top, half, width: boxWidth, label, ...look });
    }
    [width, height] = [Math.max(width, x + half + 6), Math.max(height, top + parts.box_height + 6)];
  }
  return filled(parts.frame, { title: svgText(title), width, height, links, boxes });
}

// The first pattern that a signal's name matches gives its colour.
const SIGNAL_COLOURS = [
  [/transmembrane/i, "#e69f00"],
  [/signal peptide/i, "#d55e00"],
  [/plastid|thylakoid/i, "#009e73"],
  [/transit|Tom20/i, "#cc79a7"],
  [/nuclear/i, "#2b8fd0"],
  [/./, "#8c6bd1"],
];

function signalMark(name, style = "", extra = {}) {
  const [, colour] = SIGNAL_COLOURS.find(([pattern]) => pattern.test(name));
  return element("span", { class: "signal", style: `--colour:${colour};${style}`, ...extra });
}

// It is made of the page's own elements, so that its text keeps its size on a phone.
function track(length, signals) {
  const share = (residues) => `${(100 * residues) / length}%`;
  const power = 10 ** Math.floor(Math.log10(Math.max(length / 5, 1)));
  const step = [1, 2, 5, 10].find((factor) => 5 * factor * power >= length) * power;
  const round = Array.from({ length: Math.floor((0.86 * length) / step) }, (_, count) => (count + 1) * step);
  const tick = (residue) => element("span", { class: "tick", style: `left:${share(residue - 0.5)}` }, thousands(residue));
  const mark = ({ signal, start, end, probability }) =>
    signalMark(signal, `left:${share(start - 1)};width:${share(end - start + 1)}`, {
      class: probability === null && !/transmembrane|peptide/.test(signal) ? "signal motif" : "signal",
      title: `${signal}, ${start}–${end}`,
    });
  return [element("span", { class: "chain" }), ...[...new Set([1, ...round, length])].map(tick), ...signals.map(mark)];
}

