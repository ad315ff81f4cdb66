// Sends the form to the JSON API, and follows the job whose id is in the address.
// Addresses are relative, so that a proxy may serve the page under any path.

const byId = (id) => document.getElementById(id);
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const jobAddress = (id) => `api/jobs/${encodeURIComponent(id)}`;
const FIRST_WAIT_MS = 50, LONGEST_WAIT_MS = 1000;
let following = 0; // counts the jobs that this page has followed, so that an older loop knows to stop

function say(id, text) {
  byId(id).hidden = !text;
  byId(id).textContent = text;
}

function refuse(error) {
  say("error", `Not done: ${error.message}`);
  const names = [...byId("reading").querySelectorAll("label")].map((label) => `“${label.firstChild.data}”`);
  byId("reading").open ||= names.some((name) => error.message.includes(name));
  scrollTo(0, 0);
}

async function ask(address, options) {
  const reply = await fetch(address, options).catch(() => Promise.reject(Error("the server cannot be reached")));
  if (reply.status === 204) return {};
  const body = await reply.json().catch(() => null);
  if (reply.ok && body) return body;
  const reason = body?.error ?? `the server, or a proxy before it, answered with status ${reply.status}`;
  throw Object.assign(Error(reason), { gone: reply.status === 404 && Boolean(body?.error) });
}

function about({ proteins, first_ids, inputs, organism, submitted }) {
  const ids = first_ids.join(", ") + (proteins > first_ids.length ? ", …" : "");
  const parts = [`${counted(proteins, "protein")} (${ids})`, organism, inputs.filter((name) => !name.startsWith("pasted-")).join(", ")];
  return [...parts, `sent ${new Date(submitted).toLocaleString()}`].filter(Boolean).join(" · ");
}

function estimate(seconds) {
  if (seconds > 5400) return `It may take about ${counted(Math.round(seconds / 3600), "more hour")}.`;
  if (seconds > 50) return `It may take about ${counted(Math.round(seconds / 60), "more minute")}.`;
  return seconds ? "It may take up to a minute." : "It is taking longer than expected.";
}

function show(status) {
  const { id, state, ahead, progress, messages = [], error } = status;
  const advancing = progress?.done < progress?.total;
  const words = {
    queued: ahead ? `Waiting behind ${counted(ahead, "other job")}…` : "Starting…",
    running: `${advancing ? progress.task : "Working"}…`,
    done: "Done",
    failed: "Not done",
    cancelled: "Cancelled",
  };
  byId("job").hidden = false;
  byId("job").classList.toggle("warning", state === "failed");
  if (byId("state").textContent !== words[state]) say("state", words[state]);
  document.title = `${words[state]} · fuseloc`;
  say("about", status.first_ids ? about(status) : "");
  say("trouble", error ? `${error[0].toUpperCase()}${error.slice(1)}.` : "");
  say("estimate", estimate(status.seconds_left));
  byId("messages").replaceChildren(...messages.map((textContent) => made("p", { textContent })));
  byId("waiting").hidden = !["queued", "running"].includes(state);
  byId("cancel").onclick = () => cancel(status).catch((error) => say("trouble", `Not cancelled: ${error.message}.`));
  byId("results").hidden = state !== "done";
  if (advancing && progress.done) byId("bar").value = progress.done / progress.total;
  else byId("bar").removeAttribute("value");
  if (state !== "done") return;
  const address = (name) => `${jobAddress(id)}/files/${name}`;
  const links = Object.keys(status.files).map((name) => made("a", { href: address(name), textContent: name, download: name }));
  byId("files").replaceChildren("Download:", ...links);
  byId("expires").textContent = new Date(status.expires).toLocaleString();
  byId("report").href = address("report.html");
  if (!document.activeElement.matches("input, select, textarea")) byId("report").focus();
}

async function cancel(status) {
  await ask(jobAddress(status.id), { method: "DELETE" });
  following++;
  history.replaceState(null, "", location.pathname);
  show({ ...status, state: "cancelled" });
}

async function follow() {
  const [id, turn] = [location.hash.slice(1), ++following];
  byId("job").hidden = true;
  for (let wait = FIRST_WAIT_MS; id; wait = Math.min(1.3 * wait, LONGEST_WAIT_MS)) {
    const status = await ask(jobAddress(id)).catch((error) => error);
    if (turn !== following) return;
    if (status.gone) return show({ state: "failed", error: status.message });
    if (status instanceof Error) {
      if (byId("job").hidden) show({ id, state: "running", seconds_left: 1 });
      say("trouble", `No news of the job: ${status.message}. Trying again…`);
    } else {
      show(status);
      if (status.expires) return;
    }
    await new Promise((resume) => setTimeout(resume, wait));
  }
}

async function submit(form) {
  const [body, limit] = [new FormData(form), Number(form.dataset.limit)];
  const size = [...body.values()].reduce((sum, value) => sum + (value.size ?? value.length), 0);
  if (size > limit) throw Error(`the files are over this server's limit of ${limit / 1e6} MB; compress them`);
  location.hash = (await ask(form.action, { method: "POST", body })).id;
  byId("job").hidden = true;
  scrollTo(0, 0);
}

function showChoices() {
  for (const chooser of document.querySelectorAll(".chooser")) {
    chooser.querySelector("button").hidden = !chooser.querySelector("input").files.length;
  }
  byId("by-taxon").hidden = byId("taxon").disabled = !byId("another").selected;
}

for (const chooser of document.querySelectorAll(".chooser")) {
  chooser.querySelector("button").onclick = () => {
    chooser.querySelector("input").value = "";
    chooser.querySelector("input").focus();
    showChoices();
  };
}
byId("form").onsubmit = async (event) => {
  event.preventDefault();
  say("error", "");
  Object.assign(byId("submit"), { disabled: true, textContent: "Sending and checking…" });
  await submit(event.target).catch(refuse);
  Object.assign(byId("submit"), { disabled: false, textContent: "Annotate" });
};
byId("example").onclick = () => {
  const [typed, example] = [byId("pasted").value.trim(), byId("example").dataset.fasta];
  const inUse = byId("fasta").files.length || (typed && typed !== example.trim());
  if (inUse && !confirm("Replace your sequences with the example?")) return;
  byId("pasted").value = example;
  byId("fasta").value = "";
  byId("organism").value = "human";
  showChoices();
};
byId("form").onchange = onpageshow = showChoices; // a browser restores the form after Back
onhashchange = follow;
follow();
