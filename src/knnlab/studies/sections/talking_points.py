"""Sentences about one section's results, true for any seed and dataset."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from knnlab.results import names, wording
from knnlab.studies.activity import COMPONENTS, FIRST_K, MODELS, NOISE_COLUMNS, SHELL_THICKNESS
from knnlab.studies.sections.records import ByHand, Choice, SectionMetrics

_ROW_NOUNS = {"breast_cancer": "patient", "iris": "flower", "wine": "wine", "digits": "image"}


def decimals(share: float | None) -> str:
    """The one way that a key, its figures and the solution write a share."""
    # Through the six digits of a metrics file, so that a table's copy of it rounds alike.
    return "undefined" if share is None or pd.isna(share) else f"{float(f'{share:.6g}'):.4f}"


def choice_name(choice: Choice) -> str:
    return f"k = {choice['best_k']}, {choice['best_metric'].title()}"


def by_hand_winners(by_hand: ByHand) -> tuple[str, str]:
    """The answer without smoothing, and with it."""
    before, after = (
        f"“{worked['prediction']}”" if worked["prediction"] else "a tie"
        for worked in (by_hand["unsmoothed"], by_hand["smoothed"])
    )
    return before, after


def empty_bin(by_hand: ByHand) -> str:
    if by_hand["empty_term"] is None:
        return "No count is 0 here, so smoothing only draws the factors toward each other."
    return (
        f"No “{by_hand['empty_class']}” row has {by_hand['empty_term']}, so without smoothing "
        "that zero overrules all the other evidence for the class."
    )


@dataclass(frozen=True)
class TalkingPoints:
    metrics: SectionMetrics
    dataset: str

    @property
    def _tested(self) -> int:
        return self.metrics["split"]["test"]["rows"]

    def count(self, rows: float) -> str:
        noun = _ROW_NOUNS.get(self.dataset, "row")
        return f"{rows:,g} {noun}{'' if rows == 1 else 's'}"

    def split(self) -> str:
        train, test = self.metrics["split"]["train"], self.metrics["split"]["test"]
        return (
            f"{self.count(train['rows'])} train ({train['positives']:,} positive) and "
            f"{test['rows']:,} test ({test['positives']:,} positive)."
        )

    def scaling(self) -> str:
        raw, scaled = self.metrics["accuracy_raw"], self.metrics["accuracy_scaled"]
        gain = round((scaled - raw) * self._tested)
        effect = f"{'gains' if gain > 0 else 'loses'} {self.count(abs(gain))} of {self._tested:,}"
        return (
            f"{FIRST_K}-NN scores {decimals(raw)} on raw features and {decimals(scaled)} on "
            f"standardised ones: scaling {effect if gain else 'makes no difference here'}."
        )

    def half_a_percent(self) -> str:
        return (
            f"Half a percent of the test set is {self.count(round(self._tested / 200, 2))}; each "
            f"one moves accuracy by {decimals(1 / self._tested)}."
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
        theirs, winners = decimals(best["accuracy"]), decimals(self.metrics["cv_accuracy"])
        gap = f"against {winners}" if theirs != winners else "too, so students must not round"
        return (
            f"The best under {best['metric'].title()} distance is k = {best['k']}, with {theirs} "
            f"{gap}."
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
        lead = f"{wording.capital(_have(accurate))} the best accuracy ({decimals(accuracy)})"
        recall = (
            f"the best recall ({decimals(best['recall'])}, missing {best['fn']:,} of "
            f"{best['tp'] + best['fn']:,} positives)"
        )
        if accurate == sensitive:
            return f"{lead}, and also {recall}."
        joint = "and" if set(accurate) & set(sensitive) else "but"
        return f"{lead}, {joint} {_have(sensitive)} {recall}."

    def majority(self) -> str:
        train, test = self.metrics["split"]["train"], self.metrics["split"]["test"]
        says_positive = 2 * train["positives"] > train["rows"]
        right = test["positives"] if says_positive else test["rows"] - test["positives"]
        return (
            f"Always answering {'positive' if says_positive else 'negative'} would score "
            f"{decimals(right / test['rows'])}, with recall {says_positive:d}."
        )

    def by_hand(self) -> str:
        before, after = by_hand_winners(self.metrics["by_hand"])
        return f"The answer is {before} without smoothing, and {after} with it."

    def noise(self) -> str:
        clean, *_, noisy = self.metrics["noise"].values()
        return (
            f"On this split, {NOISE_COLUMNS[-1]:,} noise columns take {FIRST_K}-NN from "
            f"{decimals(clean['knn'])} to {decimals(noisy['knn'])}, and Naive Bayes from "
            f"{decimals(clean['naive_bayes'])} to {decimals(noisy['naive_bayes'])}. The nearest "
            f"row is then {decimals(noisy['distance_ratio'])} of the way to the farthest, and "
            f"{decimals(noisy['shell_fraction'])} of a ball lies in its outer "
            f"{SHELL_THICKNESS:.1%}."
        )

    def rescue(self) -> str:
        clean, *_, noisy = self.metrics["noise"].values()
        rescue = self.metrics["rescue"]
        return (
            f"From {decimals(noisy['knn'])} under noise, {FIRST_K}-NN goes to "
            f"{decimals(rescue['selection'])} on the best "
            f"{wording.counted(self.metrics['selected_columns'], 'column')} and to "
            f"{decimals(rescue['pca'])} on {COMPONENTS} principal components; with no noise it "
            f"scored {decimals(clean['knn'])}."
        )

    def _leaders(self, score: Literal["accuracy", "recall"]) -> list[str]:
        scores = {name: model[score] for name, model in self.metrics["models"].items()}
        return [name for name, value in scores.items() if value == max(scores.values())]


def _have(models: list[str]) -> str:
    if len(models) == len(MODELS):
        return "all three share"
    leaders = wording.joined(names.MODELS[model] for model in models)
    return f"{leaders} {'share' if models[1:] else 'has'}"
