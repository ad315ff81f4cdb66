"""A small made-up proteome, in which each location shows in the residues."""

import numpy as np

ROOT, NUCLEUS, NUCLEOLUS, MITOCHONDRION, ER = "GO:0005575", "GO:0005634", "GO:0005730", "GO:0005739", "GO:0005783"
MITOCHONDRIAL_EXPRESSION = "GO:0140053"  # a process that occurs in the mitochondrion
_FAVOURED = {NUCLEUS: "SPQ", NUCLEOLUS: "KED", MITOCHONDRION: "RAT", ER: "LFV"}
_NAMES = {NUCLEUS: "Nucleus", NUCLEOLUS: "Nucleus", MITOCHONDRION: "Mitochondrion", ER: "ER"}


class World:
    def __init__(self, folder, count=120):
        random, self.folder = np.random.default_rng(0), folder
        self.places = {f"p{number}": list(_FAVOURED)[number % 4] for number in range(count)}
        self.sequences = {
            name: "M" + "".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY" + 3 * _FAVOURED[place]), 90))
            for name, place in self.places.items()
        }
        self.fasta = self.write("proteins.fasta", (f">{name}\n{text}" for name, text in self.sequences.items()))
        self.gaf = self.annotations("known.gaf", self.places)
        rows = (f"{name}\t{number // 8}\t{number // 8 % 2}" for number, name in enumerate(self.places))
        self.clusters = self.write("clusters.tsv", ["id\tcluster\tfold", *rows])
        self.calls = self.write("calls.tsv", ["id\toracle", *(f"{n}\t{_NAMES[p]}" for n, p in self.places.items())])

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
        return self.folder / name

    def annotations(self, file, places):
        """The first 80 proteins were annotated in 2015, and the rest in 2020."""

        def line(name, relation, term, code, aspect):
            date = "20150101" if int(name[1:]) < 80 else "20200101"
            cells = ["DB", name, name, relation, term, "REF:1", code, "", aspect, "", "", "protein", "taxon:4932"]
            return "\t".join([*cells, date, "DB", "", ""])

        lines = [line(name, "located_in", place, "IDA", "C") for name, place in places.items()]
        for name, place in places.items():
            process = MITOCHONDRIAL_EXPRESSION if place == MITOCHONDRION else "GO:0046907"
            lines.append(line(name, "involved_in", process, "IEA", "P"))
        return self.write(file, ["!gaf-version: 2.2", *lines])
