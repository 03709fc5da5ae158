"""The words for the study of a user's table, as they stand within a sentence."""

MODELS = {
    "knn": "k-NN",
    "multiscale": "multiscale k-NN",
    "prototype": "prototypes",
    "naive_bayes": "Naive Bayes",
    "tree": "the tree",
    "majority": "the majority guess",
}
CONTENDERS = [model for model in MODELS if model != "majority"]
RESCUES = {"all_columns": "all columns", "selection": "best columns", "pca": "principal components"}
METRICS = {"euclidean": "Euclidean", "manhattan": "Manhattan", "cosine": "cosine"}
SCORES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy"}


def capital(text: str) -> str:
    """The text with a capital first letter, unless that is the k of k-NN.

    >>> capital("multiscale k-NN"), capital("k-NN")
    ('Multiscale k-NN', 'k-NN')
    """
    return text if text.startswith("k-") else text[:1].upper() + text[1:]


def joined(items: list[str], word: str = "and", most: int = 100) -> str:
    """
    >>> joined(["a"]), joined(["a", "b", "c"]), joined(["a", "b", "c"], most=1)
    ('a', 'a, b and c', 'a and 2 more')
    """
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def runs(numbers: list[int]) -> str:
    """Rising whole numbers, with each run as a range.

    >>> runs([1, 3, 4, 5, 9])
    '1, 3–5 and 9'
    """
    firsts = [number for number in numbers if number - 1 not in numbers]
    lasts = [number for number in numbers if number + 1 not in numbers]
    return joined([f"{a}–{b}" if a < b else f"{a}" for a, b in zip(firsts, lasts, strict=True)])
