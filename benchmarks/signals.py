"""The sorting signals and membrane types, each called by models that saw no protein of its cluster.

python -m benchmarks.signals [default] [fast] [--folds 0 1 2 3 4]

It needs DIAMOND. With `fast` it also scores the calls that are made without a language model.
"""

import argparse
import re
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from benchmarks.build_signals import WITHOUT_PLASTIDS, embedder_of, fit_signals, library_vectors
from benchmarks.datasets import DATA
from benchmarks.signal_sets import NOT_SORTED, all_proteins, samples, states_of, training_rows
from fuseloc import read_fasta
from fuseloc.data.proteins import Protein, Proteins, accession
from fuseloc.features.signals.descriptors import MOTIFS, signal_features
from fuseloc.features.signals.motifs import Context
from fuseloc.features.signals.scoring import BACKBONES, MEMBRANE_TYPES, PEPTIDES, SignalModel, SignalScores
from fuseloc.features.signals.sorting import SEGMENT, call_signals
from fuseloc.runtime import running

_TEST_FOLDS = [0, 1, 4]  # the settings were chosen on the other two
_DEEPLOC_SAMPLE = 600  # of each organism
_MOTIF_LOCATIONS = {
    "ER retention (KDEL)": "Endoplasmic reticulum",
    "ER retention (dilysine)": "Endoplasmic reticulum",
    "peroxisomal signal 1": "Peroxisome",
    "peroxisomal signal 2": "Peroxisome",
    "bipartite nuclear import motif": "Nucleus",
    "nuclear import motif": "Nucleus",
    "nuclear export motif": "Nucleus",
}


def show(title: str, rows: dict) -> None:
    print(f"\n{title}\n{pd.DataFrame(rows).T.to_string(float_format='{:.3f}'.format)}", flush=True)


def agreement(truth: pd.Series, called: pd.Series, weights: pd.Series | float = 1.0) -> dict[str, float]:
    both, true, positive = ((flags * weights).sum() for flags in (truth & called, truth, called))
    precision = both / positive if positive else np.nan
    return {"proteins": truth.sum(), "precision": precision, "recall": both / true, "F1": 2 * both / (true + positive)}


@cache
def deeploc_runs() -> pd.DataFrame:
    """A random sample of the real DeepLoc 2.1 results, by row of `all_proteins`."""
    rows = pd.Series(all_proteins().index, all_proteins()["sequence"])
    ids = pd.read_csv(DATA / "human/ids.tsv", sep="\t").dropna(subset="ensembl_gene")
    accessions, runs = ids.drop_duplicates("ensembl_gene", keep=False).set_index("ensembl_gene")["uniprot"], []
    for organism in ("yeast", "human"):
        sequences = {accession(p.id): p.sequence for p in read_fasta(DATA / organism / "proteome.fasta.gz")}
        run = pd.concat(map(pd.read_csv, sorted((DATA / organism / "deeploc2.1").glob("*.csv"))))
        names = run["Protein_ID"].map(accessions) if organism == "human" else run["Protein_ID"]
        run = run.assign(row=names.map(sequences).map(rows), organism=organism).dropna(subset="row")
        runs.append(run.drop_duplicates("row").sort_values("row").head(_DEEPLOC_SAMPLE))
    return pd.concat(runs).astype({"row": int}).set_index("row")[["organism", "Signals", "Membrane types"]].fillna("")


def carriers(motif: str) -> pd.Series:
    """The curated proteins that match a motif: all of them, but for the common nuclear ones the random sample."""
    proteins = all_proteins()
    pool = proteins["compartments"].notna() & (samples()["random"] | (_MOTIF_LOCATIONS[motif] != "Nucleus"))
    return pool & proteins["sequence"][pool].map(lambda s: bool(MOTIFS[motif].spans(s))).reindex(pool.index).eq(True)


def pooled_states(name: str, sequences: list[str]) -> np.ndarray:
    """Pooled states that project to the cached vectors, which is all that the perceptron reads of them."""
    embedder = embedder_of(name)
    width, components = embedder.backbone.width, embedder.embed(sequences)[:, : len(embedder.axis_scales)]
    standard = components @ np.linalg.pinv(embedder.axes * embedder.axis_scales)
    return standard * embedder.spread[:width] + embedder.centre[:width]


def may_be_anchored(name: str, model: SignalModel, proteins: pd.DataFrame) -> pd.Index:
    """The labelled proteins to which the perceptron gives a GPI anchor any chance. They are all tested."""
    sequences = proteins["sequence"][proteins["membrane"].notna()]
    both = zip(pooled_states(name, sequences.tolist()), signal_features(sequences.tolist()), strict=True)
    return sequences.index[softmax([model.membrane.logits(*row) for row in both], axis=1)[:, 1] > 0.02]


def scored(name: str, model: SignalModel, sequences: list[str]) -> list[SignalScores]:
    rows = zip(sequences, pooled_states(name, sequences), signal_features(sequences), strict=True)
    return [model.scores(s, states_of(model.backbone, s).astype(np.float32), *rest) for s, *rest in rows]


def held_out(name: str, folds: list[int]) -> pd.DataFrame:
    """The test proteins, with their scores, and stand-ins for the locations that `annotate` would call."""
    proteins, vectors, tested = all_proteins(), library_vectors(name), []
    wanted = samples().any(axis=1) | proteins.index.isin(deeploc_runs().index)
    wanted |= np.any([carriers(motif) for motif in _MOTIF_LOCATIONS], axis=0)
    for fold in folds:
        model, test = fit_signals(name, fold), proteins[proteins["fold"] == fold]
        test = test.assign(may_be_anchored=test.index.isin(may_be_anchored(name, model, test)))
        test = test[wanted[test.index] | test["may_be_anchored"]]
        sequences = test["sequence"].tolist()
        test["scores"] = pd.Series(scored(name, model, sequences), test.index, object)
        test["from_letters"] = pd.Series(map(model.scores_from_letters, sequences), test.index, object)
        curated = proteins["compartments"][training_rows(fold) & proteins["membrane"].notna()].dropna()
        for location in ("Nucleus", "Peroxisome"):
            fitted = LogisticRegression(C=0.01, tol=1e-3).fit(
                vectors.loc[curated.index], curated.str.contains(location)
            )
            test[location] = fitted.predict(embedder_of(name).embed(sequences))
        tested.append(test)
    return pd.concat(tested).join(samples())


def called(test: pd.DataFrame, scores: str, kingdom_known: bool = True) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The test proteins with their called peptide and membrane type, and the table of signals, by the same rows."""
    proteins = Proteins([Protein(str(row), sequence) for row, sequence in test["sequence"].items()])
    has_plastids = ~test["kingdom"].isin(WITHOUT_PLASTIDS) | (not kingdom_known)
    flags = zip(has_plastids, test["Nucleus"], test["Peroxisome"], strict=True)
    contexts = [Context(has_plastids=a, nuclear=b, peroxisomal=c) for a, b, c in flags]
    found = call_signals(proteins, dict(zip(test["sequence"], test[scores], strict=True)), contexts)
    table = found.table.set_index(found.table["id"].astype(int))
    peptides = table[table["signal"].isin(PEPTIDES)]
    return test.assign(type=found.membrane, called=peptides["signal"]).join(peptides[["end", "probability"]]), table


def _negatives(proteins: pd.DataFrame) -> pd.Series:
    return proteins["peptide"].isna() & (proteins["compartments"].isin(NOT_SORTED) | proteins["class"].notna())


def peptide_figures(test: pd.DataFrame, without_kingdom: pd.DataFrame) -> dict:
    """A protein with one kind of peptide is also a negative for the other two."""
    test, rows = test[test["peptide"].notna() | _negatives(test)], {}
    everything = all_proteins()[all_proteins()["fold"].isin(test["fold"])]
    # Some of TMbed's negatives have a peptide that nobody annotated: those in organelles, or with an unknown start.
    doubtful = everything["compartments"].str.contains("Mitochondrion|Plastid", na=False)
    doubtful |= everything["class"].notna() & ~everything["start_known"]
    unsure = (_negatives(everything) & doubtful)[test.index]
    sure = _negatives(test) & ~unsure
    scaled = sure.map({True: (_negatives(everything) & ~doubtful).sum() / sure.sum(), False: 1}) * ~unsure
    for kind in PEPTIDES:
        truth, calls = test["peptide"] == kind, test["called"] == kind
        off = (test["end"] - test["site"])[truth & calls].abs()
        rows[kind] = agreement(truth, calls) | {
            "site exact": (off == 0).mean(),
            "within 3": (off <= 3).mean(),
            "right below 0.9": truth[calls & ~unsure & (test["probability"] < 0.9)].mean(),
            "right from 0.9": truth[calls & ~unsure & (test["probability"] >= 0.9)].mean(),
            "negatives": _negatives(test).sum(),
            "F1, no kingdom": agreement(truth, without_kingdom["called"][test.index] == kind)["F1"],
            "F1, no doubtful negatives": agreement(truth, calls, ~unsure)["F1"],
            "the same, scaled to all": agreement(truth, calls, scaled)["F1"],
        }
    return rows


def membrane_figures(test: pd.DataFrame) -> dict:
    """On the random sample of the library. GPI anchors are rare, so all that have or might get one are added."""
    labelled = all_proteins()[all_proteins()["fold"].isin(test["fold"]) & all_proteins()["membrane"].notna()]
    tmbed = test[test["tmbed"] & (test["blacklisted"] == 0)]
    test, rows = test.dropna(subset="membrane"), {}
    whole = test["may_be_anchored"] | (test["membrane"] == "gpi-anchored")
    weights = whole + (test["random"] & ~whole) * (len(labelled) - whole.sum()) / (test["random"] & ~whole).sum()
    sample = test[test["random"]]
    decided = sample[sample["membrane"].isin(MEMBRANE_TYPES)]  # not `soluble|peripheral`
    for kind, some in zip(MEMBRANE_TYPES, (sample, test, decided, decided), strict=True):
        rows[kind] = agreement(some["membrane"] == kind, some["type"] == kind, weights if some is test else 1.0)
    rows["all four"] = {"proteins": len(decided), "accuracy": (decided["membrane"] == decided["type"]).mean()}
    crossing = (decided[column] == "transmembrane" for column in ("membrane", "type"))
    rows["transmembrane, among those"] = agreement(*crossing)
    rows["transmembrane, in TMbed"] = agreement(
        tmbed["class"].isin(["alpha", "beta"]), tmbed["type"] == "transmembrane"
    )
    return rows


def _same_segment(one: tuple[int, int], other: tuple[int, int]) -> bool:
    """TMbed's rule: both ends within five residues, and an overlap of half the union."""
    (first, second), (third, fourth) = sorted((one[0], other[0])), sorted((one[1], other[1]))
    return second - first <= 5 and fourth - third <= 5 and 2 * (third - second) >= fourth - first


def segment_figures(name: str, test: pd.DataFrame, table: pd.DataFrame) -> dict:
    """A called segment is not scored where the structure leaves most of it unknown."""
    segments, backbone, counted, whole = table[table["signal"] == SEGMENT], BACKBONES[name], [], []
    for protein in test[test["class"].isin(["alpha", "beta"]) & (test["blacklisted"] == 0)].itertuples():
        kind = "helices" if re.search("[Hh]", protein.per_residue) else "strands"
        truth = [match.span() for match in re.finditer("H+|h+|B+|b+", protein.per_residue)]
        calls = [(start - 1, end) for start, end in segments[segments.index == protein.Index][["start", "end"]].values]
        calls = [(start, end) for start, end in calls if 2 * protein.per_residue[start:end].count("U") < end - start]
        for side, own, others in (("recall", truth, calls), ("precision", calls, truth)):
            for span in own:
                skipped = backbone.first <= sum(span) / 2 < len(protein.sequence) - backbone.last
                counted.append((kind, skipped, side, any(_same_segment(span, other) for other in others)))
        whole.append((kind, len(truth) == len(calls) and all(map(_same_segment, truth, calls))))
    counts = pd.DataFrame(counted, columns=["kind", "skipped", "side", "right"])
    helices, all_right = counts[counts["kind"] == "helices"], pd.DataFrame(whole).groupby(0)[1].mean()
    parts = dict(list(counts.groupby("kind"))) | {"helices, skipped by the backbone": helices[helices["skipped"]]}
    return {
        part: {"segments": (some["side"] == "recall").sum(), "proteins all right": all_right.get(part)}
        | some.groupby("side")["right"].mean().to_dict()
        for part, some in parts.items()
    }


def motif_figures(test: pd.DataFrame, table: pd.DataFrame) -> dict:
    """How often a protein with the motif is curated where the motif leads, and a match is the annotated signal."""
    rows, annotated = {}, all_proteins().dropna(subset="motifs")
    for motif, location in _MOTIF_LOCATIONS.items():
        right = test["compartments"][carriers(motif)[test.index]].str.contains(location)
        listed = right[right.index.isin(table.index[table["signal"] == motif])]
        rows[motif] = {"match": len(right), "right": right.mean(), "listed": len(listed), "then right": listed.mean()}
        if location == "Nucleus":
            kind, overlaps = "Nucleus_export" if "export" in motif else "Nucleus", []
            for sequence, features in zip(annotated["sequence"], annotated["motifs"], strict=True):
                if spans := [(int(a), int(b)) for a, b in re.findall(rf"(\d+)-(\d+):{kind}\b", features)]:
                    overlaps += [
                        any(a <= end and start < b for a, b in spans) for start, end in MOTIFS[motif].spans(sequence)
                    ]
            rows[motif]["is the annotated signal"] = np.mean(overlaps)
    return rows


def deeploc_figures(test: pd.DataFrame) -> dict:
    """DeepLoc's calls stand as the truth. It may give several membrane types, and has all lipid anchors as one."""
    rows = {}
    for organism, run in test.join(deeploc_runs(), how="inner").groupby("organism"):
        for kind in PEPTIDES[:2]:
            theirs = run["Signals"].str.lower().str.contains(kind)
            rows[organism, kind] = agreement(theirs, run["called"] == kind)
            rows[organism, kind]["same"] = (theirs == (run["called"] == kind)).mean()
        theirs, ours = run["Membrane types"].str.lower(), run["type"].replace("gpi-anchored", "lipid anchor")
        free = run[~theirs.str.contains("transmembrane")]  # DeepLoc also gives "Signal peptide" to membrane anchors
        secreted = free["Signals"].str.contains("Signal peptide"), free["called"] == PEPTIDES[0]
        rows[organism, "signal peptide, not transmembrane"] = agreement(*secreted)
        rows[organism, "transmembrane"] = agreement(theirs.str.contains("transmembrane"), ours == "transmembrane")
        among = [one in several for one, several in zip(ours, theirs, strict=True)]
        rows[organism, "membrane type"] = {"proteins": len(run), "same": np.mean(among)}
    return rows


def report(name: str, test: pd.DataFrame) -> None:
    for scores in ("scores", "from_letters") if name == "fast" else ("scores",):
        title, (calls, table) = name if scores == "scores" else "no language model", called(test, scores)
        show(f"{title}: peptides", peptide_figures(calls, called(test, scores, kingdom_known=False)[0]))
        show(f"{title}: membrane types", membrane_figures(calls))
        show(f"{title}: segments, by TMbed's folds", segment_figures(name, calls, table))
        show(f"{title}: motifs", motif_figures(calls, table))
        show(f"{title}: against DeepLoc 2.1", deeploc_figures(calls))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BACKBONES))
    parser.add_argument("--folds", nargs="+", type=int, default=_TEST_FOLDS)
    arguments = parser.parse_args()
    with running(1):
        for name in arguments.names:
            report(name, held_out(name, arguments.folds))
