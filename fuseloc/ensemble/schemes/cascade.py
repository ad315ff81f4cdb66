"""A sequence of yes-or-no decisions."""

import numpy as np

from fuseloc.ensemble.schemes.base import CallClassifier, Shares, class_shares
from fuseloc.fgga.measures import matthews
from fuseloc.selection.coding import Calls, Codes


class Cascade(CallClassifier):
    """One yes-or-no decision for each location, each left to the predictor that is best at it. The first yes wins.

    In the manner of PROlocalizer, as Lin et al. 2012 (BMC Bioinformatics 13:157) describe it, but with the order
    learned: the next decision is the one with the highest MCC among the proteins that are still undecided. Those that
    get no yes go to the commonest class among such proteins. `steps_` lists (class, predictor) by position.
    """

    gives_probabilities = False
    _relative_effort = 3

    def learn(self, calls: Calls, truth: Codes) -> None:
        self.steps_: list[tuple[int, int]] = []
        self.fallback_ = int(class_shares(calls, truth).argmax())
        waiting = list(range(calls.class_count))
        while waiting and len(truth):
            counts = calls.counts(truth)
            said_yes, positives = counts[:, waiting].sum(axis=2), counts[:, :, waiting].sum(axis=1)
            quality = matthews(counts[:, waiting, waiting], said_yes, positives, len(truth))
            if quality.max() <= 0:
                break
            predictor, place = divmod(int(quality.argmax()), len(waiting))
            location = waiting.pop(place)
            self.steps_.append((location, predictor))
            undecided = calls.codes[:, predictor] != location
            calls, truth = calls.rows(undecided), truth[undecided]
        if len(truth):
            self.fallback_ = int(class_shares(calls, truth).argmax())

    def shares(self, calls: Calls) -> Shares:
        called = np.full(len(calls), self.fallback_)
        for location, predictor in reversed(self.steps_):
            called[calls.codes[:, predictor] == location] = location
        return np.eye(calls.class_count)[called]
