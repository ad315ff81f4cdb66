"""Imitations of the three web services. They speak the described protocols, and make their scores up."""

import random

from fuseloc.data.location_names import MITOCHONDRION, NUCLEUS
from fuseloc.data.proteins import Protein, Proteins
from tests.loopback import Reply

CELLO_CLASSES = "Extracellular PlasmaMembrane Cytoplasmic Cytoskeletal ER Golgi Lysosomal Mitochondrial Chloroplast Peroxisomal Vacuole Nuclear".split()  # noqa: E501, SIM905
CELLO_HEADER = (
    "#SeqNO.\tComp.Result\tDi-pep.Result\tpart-Comp.Result\tchemo-type.Result\tNeighbor\t#Combined:\t"
    "extra\tplas\tcytop\tcytos\ter\tgolgi\tlyso\tmito\tchlo\tpero\tvacu\tnuc\t#Most-likely-Location\t#SeqName\n"
)


def made_up_proteins(count):
    """Each has its own share of K, which is the nuclear score that the imitations give it."""
    tails = ("".join(random.Random(n).choices("ACDEFGHILNPQRSTVW", k=39)) for n in range(count))
    return Proteins([Protein(f"p#{n}|x", "M" + "K" * (n % 20 + 1) + tail) for n, tail in enumerate(tails)])


def nuclear(sequence):
    return sequence.count("K") / 25


def is_right(evidence, proteins):
    wanted = {protein.id: nuclear(protein.sequence) for protein in proteins}
    scores = evidence.scores
    return set(scores.index) == set(wanted) and all(
        abs(scores.at[name, NUCLEUS] - share) + abs(scores.at[name, MITOCHONDRION] - (1 - share)) < 0.002
        for name, share in wanted.items()
    )


def cello_sums(share):
    return [0] * 7 + [5 - 5 * share, 0, 0, 0, 5 * share]


def cello_row(name, share):
    sums = "\t".join(f"{total:.3f}" for total in cello_sums(share))
    return f"#1\tNuclear\t\tER\t\t\tCytoplasmic\tNuclear\t\tGolgi\t\t#:\t{sums}\tNuclear\t\t{name}\n"


class Service:
    field = ""

    def __init__(self):
        self.jobs, self.polls = [], []
        self.never_ends, self.left_out, self.crashes_on = False, set(), set()

    @property
    def sent(self):
        return [sequence for job in self.jobs for sequence in job.values()]

    def __call__(self, request):
        if request.method == "GET":
            return self.get(request)
        job = dict(record.split() for record in request.fields[self.field].split(">")[1:])
        if self.crashes_on.intersection(job.values()):
            return Reply("<PRE>Traceback (most recent call last):")
        self.jobs.append(job)
        self.polls.append(0)
        return self.accepted(request.fields, len(self.jobs) - 1)

    def scores(self, job):
        return {name: nuclear(sequence) for name, sequence in self.jobs[job].items() if sequence not in self.left_out}

    def waiting(self, job):
        self.polls[job] += 1
        return self.never_ends or self.polls[job] < 2


class WolfPsort(Service):
    field, path, route = "fasta_input", "/?submitted=1", "refresh"

    def accepted(self, fields, job):
        assert (fields["organism_type"], fields["input_type"], fields["submitted"]) == ("fungi", "fasta", "1")
        return Reply(f'<meta http-equiv="refresh" content="1; URL=?submitted=1&amp;id={job}">')

    def get(self, request):
        if request.path.startswith("/results/"):
            return self.result(int(request.path.removeprefix("/results/").removesuffix(".html")))
        job = int(request.fields["id"])
        if self.waiting(job):
            return Reply("<p>Processing, please wait</p>")
        return {
            "refresh": Reply(f"<META HTTP-EQUIV=Refresh CONTENT='0;url=/results/{job}.html'>"),
            "redirect": Reply(status=302, headers={"Location": f"/results/{job}.html"}),
            "inline": self.result(job),
        }[self.route]

    def result(self, job):
        lines = [
            f'{name} <A href="d.html#{name}">details</A> mito: {27 - 27 * share:g}, nucl: {27 * share:g}'
            + " 91% id with nucl 2 protein" * (name == "S1Q")
            for name, share in self.scores(job).items()
        ]
        return Reply(f"<HTML><BODY>#Warning sequence S1Q does not start with M {'<BR>'.join(lines)}</BODY></HTML>")


class Cello(Service):
    field, path = "fasta", "/cgi/main.cgi"

    def accepted(self, fields, job):
        assert (fields["species"], fields["seqtype"], fields["Submit"]) == ("eu", "prot", "Submit")
        page = f"<h2><a href=temp/{job}.result_save.txt>CELLO RESULTS</a></h2><table>"
        for name, share in self.scores(job).items():
            page += f"<tr><td colspan=4>SeqID: {name}</td></tr><tr><td>N-peptide Comp.<td>Nuclear<td>0.9</tr>"
            page += "<tr><td>CELLO Prediction:</td></tr>"
            for label, total in zip(CELLO_CLASSES, cello_sums(share), strict=True):
                page += f"<tr><td>&nbsp;</td><td>{label}&nbsp;</td><td>&nbsp;&nbsp;{total:.3f}{'&nbsp;*' * (total > 2)}"
        return Reply(page + "</table>")

    def get(self, request):
        job = int(request.path.removeprefix("/cgi/temp/").removesuffix(".result_save.txt"))
        return Reply(CELLO_HEADER + "".join(cello_row(*row) for row in self.scores(job).items()))


class YLoc(Service):
    field, path = "plain_sequence", "/cgi-bin/webloc.cgi"

    def accepted(self, fields, job):
        assert (fields["page"], fields["model"], fields["origin"]) == ("predict", "YLoc-HighRes", "Fungi")
        assert len(self.jobs[job]) <= 20
        return self.in_progress(job)

    def in_progress(self, job):
        refresh = f"<meta http-equiv='refresh' content='10; URL=webloc.cgi?id={job:032x}'>"
        return Reply(f"{refresh}<h2>Prediction in progress</h2>Query ID: {job:032x}<BR>")

    def get(self, request):
        job = int(request.fields["id"], 16)
        if "detailed" in request.fields:
            share = 100 * list(self.scores(job).values())[int(request.fields["detailed"])]
            rows = {"Mitochondrion": 100 - share, "Nucleus": share, "ER": 0, "Golgi apparatus": 0}
            table = "".join(f"<tr><td>{name}</td><td> {percent:.1f} %</td></tr>" for name, percent in rows.items())
            return Reply(
                "<p>with a probability of 12.0%.<table><td>Location</td><td>Probability of Location</td></tr>"
                f"{table}</table><table><tr><td>Nucleus</td><td>3 %</td></table>"
            )
        if self.waiting(job):
            return self.in_progress(job)
        cells = [
            f"<td><a class='x' href=webloc.cgi?id={job:032x}&detailed={row}>\n{text}\n</a></td>"
            for row, name in enumerate(self.scores(job))
            for text in (name, "Nucleus and cytoplasm", "50.00 %", "normal (0.50)")
        ]
        return Reply(f"<h2>Prediction Summary</h2><table>{''.join(cells)}</table>")


SERVICES = {"wolfpsort": WolfPsort, "cello": Cello, "yloc": YLoc}
