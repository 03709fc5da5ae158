import pytest
from figure_checks import assert_fit_for_a_slide
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from knnlab import PrototypeClassifier
from knnlab.errors import InputError
from knnlab.results.page import render_page
from knnlab.results.store import Store
from knnlab.studies.exercise.chapter import chapters
from knnlab.studies.exercise.figures import exercise_drawings
from knnlab.studies.exercise.settings import ExerciseSettings
from knnlab.studies.exercise.solving import solve_exercise
from knnlab.studies.exercise.tables import exercise_study
from knnlab.studies.params import parse_params

AWKWARD = ExerciseSettings(
    columns=["=1+1", "cost_$_per_$", "a very long name for a column", "row", "class", "k", "<b>"],
    rows=[
        ["red", 1.5, True, 7, None, 1, "None"],
        ["blue", None, False, 7, 2e6, 2, "None"],
        [None, 2.5, True, 7, 3e6, 0, "<b>a class with a long name</b>"],
        ["green", 9.1, "?", 7, 1e6, 5, "=2"],
        ["red", 4.0, "maybe", 7, None, 3, 3],
    ],
    query=["pink", 3, None, 8, 1.5e6, -2],
)
TIED = ExerciseSettings(
    columns=["x", "y", "c"],
    rows=[[0.1, "u", "a"], [0.1, "v", "a"], [0.3, "u", "b"], [0.3, "v", "b"]],
    query=[0.2, "u"],
)
ONE_COLUMN = ExerciseSettings(columns=["x", "c"], rows=[[1, 0], [1, 1], [1, 1]], query=[1])


def test_the_default_exercise_is_worked_step_by_step():
    tables, metrics = exercise_study(ExerciseSettings())
    assert metrics["answers"] == {
        "a": "+",
        "b": "+",
        "c": "(true, 3) for + and (false, 2) for -",
        "d": "+",
        "e": "-",
    }
    assert_allclose(tables["neighbours"]["distance"] ** 2, [10, 1, 2, 4])
    assert tables["answers"]["reason"][1] == "Rows 2 (+), 3 (+) and 4 (-) are nearest."
    assert tables["weights"]["weight"].tolist() == ["1 − (1/3 + 0)/2 = 5/6"] * 2
    assert metrics["distances"]["e"] == pytest.approx({"+": 0.941, "-": 0.456}, abs=5e-4)


def test_ties_are_named_even_where_rounding_would_hide_them():
    answers = exercise_study(TIED)[0]["answers"].set_index("part")
    assert set(answers["answer"].drop("c")) == {"a tie between a and b"}
    assert answers["reason"]["a"] == "Rows 1 (a) and 3 (b) tie for nearest."
    assert "u and v tie as the commonest y" in answers["reason"]["c"]


def test_only_true_ties_are_named_among_large_numbers():
    def nearest(rows, query):
        exercise = ExerciseSettings(columns=["x", "y", "c"], rows=rows, query=query)
        return solve_exercise(exercise).winners["a"]

    assert nearest([[1e6, 1, "a"], [2e6, 0, "b"], [9e6, 0, "a"]], [1.5e6, 0]) == ["b"]
    assert nearest([[1e6 + 0.1, 0, "a"], [1e6 + 0.3, 0, "b"], [0, 0, "a"]], [1e6 + 0.2, 0]) == [
        "a",
        "b",
    ]


def test_a_tie_that_cannot_change_the_vote_leaves_one_answer():
    rows = [[0, "a"], [1, "a"], [2, "a"], [-2, "b"]]
    tables, _ = exercise_study(ExerciseSettings(columns=["x", "c"], rows=rows, query=[0]))
    _, _, answer, reason = tables["answers"].iloc[1]
    assert answer == "a" and "tie for the last place" in reason


def test_a_symbol_that_the_table_lacks_differs_from_every_row():
    assert solve_exercise(AWKWARD).to_rows.differences[:, 0].tolist() == [1] * 5


CELLS = st.tuples(st.none() | st.sampled_from("uvw"), st.none() | st.integers(0, 9))


@given(
    st.lists(st.tuples(CELLS, st.sampled_from("abc")), min_size=1, max_size=8), st.integers(-3, 12)
)
def test_the_working_agrees_with_the_classifier(more, number):
    X, y = zip((("u", 1), "a"), (("v", 4), "b"), *more, strict=True)
    rows = [(*cells, label) for cells, label in zip(X, y, strict=True)]
    exercise = ExerciseSettings(columns=["s", "n", "c"], rows=rows, query=["v", number])
    tables, _ = exercise_study(exercise)
    for table, both_steps in [("to_prototypes", False), ("weighted", True)]:
        model = PrototypeClassifier(both_steps, both_steps).fit(X, y)
        assert_allclose(tables[table]["distance"], model.distances([exercise.query])[0])


@pytest.mark.parametrize("exercise", [ExerciseSettings(), AWKWARD, TIED, ONE_COLUMN])
def test_any_table_gives_figures_and_a_chapter(exercise, tmp_path):
    store = Store(tmp_path)
    store.write_tables("exercise", exercise_study(exercise)[0])
    tables = store.read_tables("exercise")
    drawings = exercise_drawings(tables)
    for drawing in drawings:
        assert_fit_for_a_slide(drawing, tables)
    store.write_figures("exercise", drawings, ["png", "svg"])
    page = render_page("", "", chapters(store, exercise))
    assert page.count("Answer: ") == 5
    assert "<b>" not in page and ">undefined<" not in page


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("query: [false]", "the query has 1 value; give 2"),
        ("query: [false, four]", "'B' has 1 in row 1 but 'four' in the query"),
        ("query: [false, .inf]", "not a usable number"),
        ("query: [false, [4]]", "not a number or a word"),
        ("columns: [A, A, class]", "'A' is empty or taken"),
        ("rows: [[u, 1, a], [v, 2], [v, 3, b]]", "row 2 has 2 values for 3 columns"),
        ("rows: [[u, 1, a], [v, 2, null], [v, 3, b]]", "row 2 has no class"),
        ("rows: [[u, 1, a], [v, 2, a], [v, 3, a]]", "needs 2 to 30 different values, not 1"),
        ("rows: [[u, 1, 1], [v, 2, 1.0], [v, 3, '1']]", "needs 2 to 30 different values, not 1"),
        ("rows: [[u, 1, a], [v, n/a, a], [v, 3, b]]", "'n/a' in row 2"),
        ("rows: [[u, null, a], [v, null, a], [v, null, b]]", "'B' has no values"),
        ("rows: [[u, 1, a], [v, 2, b]]", "give 3 .* rows, not 2"),
    ],
)
def test_a_table_that_cannot_be_worked_is_refused_at_load(setting, message):
    with pytest.raises(InputError, match=f"^params.yaml: exercise.*{message}[^\n]*$"):
        parse_params(f"exercise:\n  {setting}")


def test_the_build_has_the_answers(results):
    assert results.read_metrics("exercise")["answers"]["e"] == "-"
    assert list(results.read_figure_notes("exercise")) == ["terms", "plane"]
