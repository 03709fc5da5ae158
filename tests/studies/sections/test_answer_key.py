import html
import os
import re
import shutil
import subprocess

import pytest
from figure_checks import assert_fit_for_a_slide
from section_kits import ODD_LABEL, section

from knnlab.results.store import Store
from knnlab.studies.sections.answer_key import render_answer_key
from knnlab.studies.sections.figures import section_drawings
from knnlab.studies.sections.talking_points import TalkingPoints
from knnlab.studies.sections.teaching import KNOWLEDGE_CHECKS, MISTAKES


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    store, pages = Store(tmp_path_factory.mktemp("keys")), {}
    for name in ("A1", "own", "tied"):
        built = section(name)
        store.write_tables(f"sections/{name}", built.tables)
        store.write_metrics(f"section_{name}", built.metrics)
        drawings = section_drawings(store.read_tables(f"sections/{name}"), built.metrics)
        store.write_figures(f"sections/{name}", drawings, ["png", "svg"])
        pages[name] = render_answer_key(store, name, built.settings)
    return pages


@pytest.mark.parametrize("name", ["A1", "own"])
def test_the_figures_are_fit_for_a_slide(name):
    built = section(name)
    for drawing in section_drawings(built.tables, built.metrics):
        assert_fit_for_a_slide(drawing, built.tables)


def test_the_key_has_each_part(keys):
    text = html.unescape(keys["A1"])
    expected = [
        *("153 of 171", "162 of 171", "k = 20, Euclidean", "chooses k = 24, Euclidean"),
        "Half a percent of the test set is 0.85 patients",
        "k-NN has the best accuracy (0.9649), but the tree has the best recall (0.9219",
        "(0 + 1)/(",
        "No distance tie can move",
        *(mistake.title for name, mistake in MISTAKES.items() if name != "filled_before_split"),
        *KNOWLEDGE_CHECKS.values(),
    ]
    assert [words for words in expected if words not in text] == []
    assert text.count("<img") == 5


def test_the_key_shows_what_follows_from_each_accepted_choice(keys):
    text = " ".join(re.sub("<[^>]+>", " ", keys["A1"]).split())
    assert (
        "k = 20, Euclidean, scaled once 0.9423 TN 107, FP 0, FN 6, TP 58; accuracy 0.9649," in text
    )
    other = section("A1").metrics["scaled_inside_folds"]
    counts = ", ".join(
        f"{count.upper()} {other['knn'][count]}" for count in ("tn", "fp", "fn", "tp")
    )
    assert f"k = 24, Euclidean, scaled in each fold {other['cv_accuracy']:.4f} {counts}" in text


def test_filling_before_the_split_is_listed_only_where_values_are_missing(keys):
    title = MISTAKES["filled_before_split"].title
    assert title in keys["own"] and title not in keys["A1"]


def test_the_key_gives_the_ranges_that_ties_allow(keys):
    assert re.search(r"5-NN, raw: 0\.\d{4}–0\.\d{4}", keys["tied"])


def test_a_users_text_stays_text(keys):
    assert "<b>" not in keys["own"] and "<i>" not in keys["own"]
    assert ODD_LABEL in html.unescape(keys["own"])


@pytest.mark.parametrize(
    ("accuracies", "recalls", "words"),
    [
        ((0.9, 0.8, 0.7), (0.9, 0.8, 0.7), "k-NN has the best accuracy (0.9000), and also"),
        ((0.9, 0.9, 0.7), (0.7, 0.8, 0.7), "share the best accuracy (0.9000), and Naive Bayes has"),
        ((0.9, 0.9, 0.9), (0.5, 0.5, 0.5), "All three share the best accuracy"),
    ],
)
def test_talking_points_follow_the_results(accuracies, recalls, words):
    models = {
        name: {"accuracy": accuracy, "recall": recall, "tp": 1, "fn": 1}
        for name, accuracy, recall in zip(
            ["knn", "naive_bayes", "tree"], accuracies, recalls, strict=True
        )
    }
    assert words in TalkingPoints({"models": models}, "clinic").winners()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize(("name", "pages"), [("A1", 4), ("own", 5)])  # own has one more mistake
def test_the_key_prints_on_few_pages(keys, name, pages, tmp_path):
    page, printed = tmp_path / "key.html", tmp_path / "key.pdf"
    page.write_text(keys[name], encoding="utf-8")
    subprocess.run(
        [
            *("chromium", "--headless", "--disable-gpu"),
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            *("--disable-background-networking", "--disable-component-update"),
            *(f"--user-data-dir={tmp_path / 'profile'}", f"--print-to-pdf={printed}"),
            page.as_uri(),
        ],
        check=True,
        capture_output=True,
    )
    assert len(re.findall(rb"/Type /Page\b", printed.read_bytes())) in range(2, pages + 1)
