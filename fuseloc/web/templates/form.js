// Sends the form to the JSON API, and follows the job whose id is in the address.

const byId = (id) => document.getElementById(id);
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
const FIRST_WAIT_MS = 50, LONGEST_WAIT_MS = 1000;

function showError(message) {
  byId("job").hidden = true;
  byId("error").hidden = false;
  byId("error").textContent = `Not done: ${message}`;
  scrollTo(0, 0);
}

async function ask(address, options) {
  const reply = await fetch(address, options).catch(() => Promise.reject(Error("the server cannot be reached")));
  const body = await reply.json().catch(() => ({ error: reply.statusText }));
  if (!reply.ok || body.error) throw Error(body.error);
  return body;
}

function show({ state, ahead, progress, messages = [], files, expires }) {
  const words = {
    sending: "Sending…",
    queued: ahead ? `Waiting behind ${ahead} other job${ahead > 1 ? "s" : ""}…` : "Starting…",
    running: `${progress?.done < progress?.total ? progress.task : "Working"}…`,
    done: "Done",
  };
  byId("error").hidden = true;
  byId("job").hidden = false;
  byId("state").textContent = words[state];
  byId("messages").replaceChildren(...messages.map((textContent) => made("p", { textContent })));
  byId("bar").hidden = state === "done";
  byId("results").hidden = state !== "done";
  if (progress?.done && progress.done < progress.total) byId("bar").value = progress.done / progress.total;
  else byId("bar").removeAttribute("value");
  if (state !== "done") return;
  const links = Object.entries(files).map(([name, href]) => made("a", { href, textContent: name, download: name }));
  byId("files").replaceChildren("Download:", ...links);
  byId("expires").textContent = new Date(expires).toLocaleString();
  byId("report").href = files["report.html"];
  byId("report").focus();
}

async function follow() {
  const hash = location.hash;
  if (!hash) return (byId("job").hidden = true);
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(1.3 * wait, LONGEST_WAIT_MS)) {
    const status = await ask(`/api/jobs/${encodeURIComponent(hash.slice(1))}`);
    if (hash !== location.hash) return;
    show(status);
    if (status.state === "done") return;
    await new Promise((resume) => setTimeout(resume, wait));
  }
}

async function submit(form) {
  const [body, limit] = [new FormData(form), Number(form.dataset.limit)];
  const size = [...body.values()].reduce((sum, value) => sum + (value.size ?? value.length), 0);
  if (size > limit) throw Error(`the files are over this server's limit of ${limit / 1e6} MB; compress them`);
  show({ state: "sending" });
  scrollTo(0, 0);
  location.hash = (await ask(form.action, { method: "POST", body })).id;
}

byId("form").onsubmit = async (event) => {
  event.preventDefault();
  byId("submit").disabled = true;
  await submit(event.target).catch((error) => showError(error.message));
  byId("submit").disabled = false;
};
byId("example").onclick = () => {
  byId("pasted").value = byId("example").dataset.fasta;
  byId("fasta").value = "";
  byId("organism").value = "human";
};
onhashchange = () => follow().catch((error) => showError(error.message));
onhashchange();
