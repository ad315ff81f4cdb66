// Unpacks what packing.py made, and reads proteins from it.

async function inflate({ kind, packed }) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new globalThis[`${kind}Array`](await new Response(stream).arrayBuffer());
}

async function unpackColumn(column) {
  return column.labels ? Array.from(await inflate(column.codes), (code) => column.labels[code]) : inflate(column);
}

async function unpack(element) {
  const data = JSON.parse(element.textContent);
  const tables = [data.proteins, data.terms, data.placed, data.reasons, data.support, data.signals];
  await Promise.all(
    tables.flatMap((table) => Object.keys(table).map(async (name) => (table[name] = await unpackColumn(table[name])))),
  );
  const { probabilities, location, locations, known, note } = data.proteins;
  const split = (text) => (text ? text.split(";") : []);
  const width = data.locations.length;
  data.proteins = data.ids.map((id, row) => {
    const own = data.locations.map((_, column) => decimal(data, probabilities[row * width + column], 10000));
    const top = own[data.locations.indexOf(location[row])] ?? null;
    const texts = { location: location[row], called: split(locations[row]), known: split(known[row]), note: note[row] };
    return { id, row, top, probabilities: own, ...texts };
  });
  data.byId = new Map(data.proteins.map((protein) => [protein.id, protein]));
  data.confident = Number(element.dataset.confident);
  // Locations that no protein can be in, such as plastids in yeast, are not shown.
  data.columns = [...data.locations.keys()].filter((column) =>
    data.proteins.some((protein) => protein.probabilities[column] || protein.known.includes(data.locations[column])),
  );
  return data;
}

function decimal(data, value, scale) {
  return value === data.missing ? null : value / scale;
}

function rowsOf(table, protein) {
  const start = table.starts[protein.row];
  return Array.from({ length: table.starts[protein.row + 1] - start }, (_, offset) => start + offset);
}

