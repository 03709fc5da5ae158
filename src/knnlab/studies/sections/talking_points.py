"""Sentences about one section's results, true for any seed and dataset."""

from dataclasses import dataclass

import pandas as pd

from knnlab.results import wording
from knnlab.results.store import Metrics
from knnlab.studies.activity import FIRST_K, MODELS

_ROW_NOUNS = {"breast_cancer": "patient", "iris": "flower", "wine": "wine", "digits": "image"}


def choice_name(answers: Metrics) -> str:
    return f"k = {answers['best_k']}, {answers['best_metric'].title()}"


@dataclass(frozen=True)
class TalkingPoints:
    metrics: Metrics
    dataset: str

    @property
    def _tested(self) -> int:
        return self.metrics["split"]["test"]["rows"]

    def count(self, rows: float) -> str:
        noun = _ROW_NOUNS.get(self.dataset, "row")
        return f"{rows:,g} {noun}{'' if rows == 1 else 's'}"

    def split(self) -> str:
        train, test = (self.metrics["split"][side] for side in ("train", "test"))
        return (
            f"{self.count(train['rows'])} train ({train['positives']:,} positive) and "
            f"{test['rows']:,} test ({test['positives']:,} positive)."
        )

    def scaling(self) -> str:
        raw, scaled = (self.metrics[f"accuracy_{kind}"] for kind in ("raw", "scaled"))
        gain = round((scaled - raw) * self._tested)
        effect = f"{'gains' if gain > 0 else 'loses'} {self.count(abs(gain))} of {self._tested:,}"
        return (
            f"{FIRST_K}-NN scores {raw:.1%} on raw features and {scaled:.1%} on standardised "
            f"ones: scaling {effect if gain else 'makes no difference here'}."
        )

    def half_a_percent(self) -> str:
        return (
            f"Half a percent of the test set is {self.count(round(self._tested / 200, 2))}; each "
            f"one moves accuracy by {100 / self._tested:.2g} percentage points."
        )

    def choice(self) -> str:
        close = self.metrics["k_within_one_error"]
        rivals = f"k = {wording.runs(close)} are" if close[1:] else "no other k is"
        return (
            f"Cross-validation chooses {choice_name(self.metrics)}. Under that distance, {rivals} "
            "within one standard error of the best."
        )

    def runner_up(self, curves: pd.DataFrame) -> str:
        other = curves[curves["metric"] != self.metrics["best_metric"]]
        best = other.loc[other["accuracy"].idxmax()]
        return (
            f"The best under {best['metric'].title()} distance is k = {best['k']}, with "
            f"{best['accuracy']:.5f} against the winner's {self.metrics['cv_accuracy']:.5f}."
        )

    def inside_folds(self) -> str:
        inside = choice_name(self.metrics["scaled_inside_folds"])
        if inside == choice_name(self.metrics):
            return "Scaling inside each fold, the stricter method, makes the same choice."
        return f"Scaling inside each fold, the stricter method, chooses {inside}."

    def winners(self) -> str:
        models = self.metrics["models"]
        accurate, sensitive = self._leaders("accuracy"), self._leaders("recall")
        best = models[sensitive[0]]
        accuracy = models[accurate[0]]["accuracy"]
        lead = f"{wording.capital(_have(accurate))} the best accuracy ({accuracy:.1%})"
        recall = (
            f"the best recall ({best['recall']:.1%}, missing {best['fn']:,} of "
            f"{best['tp'] + best['fn']:,} positives)"
        )
        if accurate == sensitive:
            return f"{lead}, and also {recall}."
        joint = "and" if set(accurate) & set(sensitive) else "but"
        return f"{lead}, {joint} {_have(sensitive)} {recall}."

    def majority(self) -> str:
        train, test = (self.metrics["split"][side] for side in ("train", "test"))
        says_positive = 2 * train["positives"] > train["rows"]
        right = test["positives"] if says_positive else test["rows"] - test["positives"]
        return (
            f"Always answering {'positive' if says_positive else 'negative'} would score "
            f"{right / test['rows']:.1%}, with recall {says_positive:.0%}."
        )

    def noise(self) -> str:
        (_, clean), *_, (count, noisy) = self.metrics["noise"].items()
        return (
            f"On this split, {int(count):,} noise columns take {FIRST_K}-NN from "
            f"{clean['knn']:.1%} to {noisy['knn']:.1%}, and Naive Bayes from "
            f"{clean['naive_bayes']:.1%} to {noisy['naive_bayes']:.1%}. The nearest row is then "
            f"{noisy['distance_ratio']:.0%} as far away as the farthest."
        )

    def _leaders(self, score: str) -> list[str]:
        scores = {name: model[score] for name, model in self.metrics["models"].items()}
        return [name for name, value in scores.items() if value == max(scores.values())]


def _have(models: list[str]) -> str:
    if len(models) == len(MODELS):
        return "all three share"
    names = wording.joined(wording.MODELS[model] for model in models)
    return f"{names} {'share' if models[1:] else 'has'}"
