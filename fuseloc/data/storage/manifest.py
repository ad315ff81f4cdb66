"""The list, in each output folder, of the files that fuseloc wrote there and of the command that wrote each."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from fuseloc.data.storage.files import checksum

MANIFEST = ".fuseloc-files"  # a line for each file: its checksum and name, a tab, and the command
# The lines of 0.1.0 name no command. Each of these commands is known by its first file, which only it wrote.
_FILES_OF_0_1 = {
    "annotate": "graph.json annotations.gaf boundary_terms.tsv calibration.svg compartments.svg go_terms.tsv "
    "locations.tsv reasons.tsv signals.tsv sources.svg support.tsv",
    "compare": "schemes.tsv accuracy.svg confusion.svg confusion.tsv mcc.svg tests.tsv",
    "select": "subsets.tsv choices.tsv contributions.svg contributions.tsv exhaustive.tsv redundancy.svg "
    "redundancy.tsv subsets.svg",
    "evaluate": "metrics.tsv calibration.svg calibration.tsv curves.svg curves.tsv depths.svg depths.tsv folds.tsv "
    "measures.svg shared.tsv shared_curves.svg term_auc.svg terms.tsv tests.tsv",
}
_OTHER_COMMANDS_OF_0_1 = {"collect", "explain", "fetch", "train"}  # no two of them write the same kind of file


def _entry(folder: Path, name: str) -> str:
    return f"{checksum(folder / name)} {name!a}"


class Manifest:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, folder / MANIFEST
        self._commands: dict[str, set[str | None]] = defaultdict(set)
        text = self._path.read_text(encoding="utf-8", errors="replace") if self._path.is_file() else ""
        for line in text.split("\n"):
            entry, tab, command = line.partition("\t")
            self._commands[entry].add(command if tab else None)

    def writers(self, name: str) -> set[str]:
        """The commands that wrote the file as it now is. Empty for a user's own file, or one that was edited."""
        commands = self._commands[_entry(self._folder, name)] if (self._folder / name).is_file() else set()
        return {command for command in commands if command is not None} or (self._of_0_1(name) if commands else set())

    def _of_0_1(self, name: str) -> set[str]:
        listed = {entry.partition(" ")[2] for entry in self._commands}
        files = {command: [*names.split(), "report.html", "run.json"] for command, names in _FILES_OF_0_1.items()}
        found = {command for command, own in files.items() if ascii(own[0]) in listed and name in own}
        return found or _OTHER_COMMANDS_OF_0_1

    def add(self, staging: Path, names: Iterable[str], command: str) -> None:
        """Lists files that are about to move in. It only appends, so a kill or a second run cannot lose a line."""
        entries = [_entry(staging, name) for name in names]
        if lines := [f"\n{entry}\t{command}" for entry in entries if command not in self._commands[entry]]:
            with self._path.open("a", encoding="utf-8") as manifest:
                manifest.write("".join(lines))
