// Unpacks what packing.py made. Values stay in typed arrays until a view asks for a protein's rows.

function inflate(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// A function from a row's number to its value.
function columnReader(content, column) {
  if (Array.isArray(column)) {
    const readers = column.map((part) => columnReader(content, part));
    return (row) => readers.map((read) => read(row));
  }
  const { bits, start, length, labels, missing, scale = 1 } = column;
  const values = new globalThis[`Int${bits}Array`](content, start, length);
  return labels ? (row) => labels[values[row]] : (row) => (values[row] === missing ? null : values[row] / scale);
}

// The piece's proteins. `protein.rows(table)` gives its rows of a table, as objects.
async function unpackPiece(piece, data) {
  const [tables, content] = await Promise.all([inflate(piece.tables).json(), inflate(piece.content).arrayBuffer()]);
  const count = tables.locations.starts.length - 1;
  for (const table of Object.values(tables)) {
    table.starts = columnReader(content, table.starts);
    table.columns = Object.entries(table.columns).map(([name, column]) => [name, columnReader(content, column)]);
  }
  function rows(name, number) {
    const { starts, columns } = tables[name];
    const found = [];
    for (let row = starts(number); row < starts(number + 1); row++) {
      const cells = {};
      for (const [column, read] of columns) cells[column] = read(row);
      found.push(cells);
    }
    return found;
  }
  return Array.from({ length: count }, (_, number) => {
    const [[protein], [more]] = [rows("locations", number), rows("proteins", number)];
    return Object.assign(protein, {
      rows: (name) => rows(name, number),
      top: protein.probabilities[data.locations.indexOf(protein.location)] ?? null,
      called: listIn(protein.locations),
      known: listIn(protein.known),
      aliases: listIn(more?.aliases),
      length: more?.length,
    });
  });
}

function listIn(cell) {
  return cell ? cell.split(";") : [];
}

async function unpack(element) {
  const { shared, pieces } = JSON.parse(element.textContent);
  const data = await inflate(shared).json();
  data.proteins = (await Promise.all(pieces.map((piece) => unpackPiece(piece, data)))).flat();
  data.byId = new Map(data.proteins.map((protein) => [protein.id, protein]));
  data.terms = new Map(Object.entries(data.terms).map(([id, [name, parents]]) => [id, { name, parents }]));
  // Locations that no protein can be in, such as plastids in yeast, are not shown.
  data.shown = data.locations.filter((name, column) => data.proteins.some((p) => p.probabilities[column] || p.known.includes(name)));
  return data;
}

// A target is a location's name or a GO id.
function targetName(data, target) {
  return data.terms.get(target)?.name ?? target;
}

function probabilityOf(data, protein, target) {
  if (!data.terms.has(target)) return protein.probabilities[data.locations.indexOf(target)] ?? null;
  return protein.rows("calledTerms").find((term) => term.go_id === target)?.probability ?? null;
}

function callsOf(protein, blind) {
  if (blind) return protein.rows("blindCalls").map((call) => call.target);
  return [...protein.called, ...protein.rows("calledTerms").map((term) => term.go_id)];
}

function thresholdOf(data, location) {
  return data.thresholds[data.locations.indexOf(location)];
}

function belowThreshold(data, protein, location) {
  return protein.called.includes(location) && probabilityOf(data, protein, location) < thresholdOf(data, location);
}

