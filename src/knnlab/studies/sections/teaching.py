"""The words that the answer key and the notebooks share, and that no result changes."""

from typing import NamedTuple


class Mistake(NamedTuple):
    title: str
    hint: str


MISTAKES = {
    "flipped_in_coding": Mistake(
        "Positive flipped when coding",
        "The positive class was coded 0, not 1. That swaps the classes in every later step, and "
        "a stratified split can then draw other rows.",
    ),
    "filled_before_split": Mistake(
        "Missing values filled before the split",
        "Missing values took their column's mean over all rows, so the test rows shaped the "
        "training rows. Split first, and fill both parts with the training rows' means.",
    ),
    "no_scaling": Mistake(
        "No scaling",
        "The features were not standardised, so the column with the largest units decides who "
        "is near.",
    ),
    "scaler_on_all_rows": Mistake(
        "Scaler fitted on all rows",
        "The scaler saw the test rows. Fit it on the training rows alone, then transform both.",
    ),
    "k_chosen_on_test": Mistake(
        "k chosen on the test set",
        "k was picked by test accuracy, which makes that accuracy too hopeful. Pick it by "
        "cross-validation on the training rows.",
    ),
    "flipped_in_scoring": Mistake(
        "Positive flipped when scoring",
        "Class 0 was scored as the positive one. Rows of the matrix are the true 0 and 1, so "
        "it reads [[TN, FP], [FN, TP]].",
    ),
}

KNOWLEDGE_CHECKS = {
    "What does k-NN do at training time, and what at test time?": (
        "Training only stores the rows and their labels. All the work comes at test time: it "
        "measures the distance from the query to every stored row, takes the k nearest, and lets "
        "them vote."
    ),
    "Is k-NN a parametric model?": (
        "No. A parametric model has a fixed number of parameters, however many rows it learns "
        "from. k-NN's model is the training set itself, so it grows with the data, and its "
        "boundary can take any shape. k is a hyperparameter: it is chosen, not fitted."
    ),
    "What does the curse of dimensionality do to “nearest”?": (
        "A distance adds up one term for each column, and with many columns the sums all come out "
        "alike. The nearest row is then barely nearer than the farthest, so its label says little "
        "about the query. Keeping neighbours close would take exponentially more rows."
    ),
    "What is the naive assumption in Naive Bayes?": (
        "That the features are independent of each other once the class is known, so the "
        "probability of a row within a class is the product of one factor for each feature. It is "
        "seldom true, but the right class need only get the largest product."
    ),
    "Why does Naive Bayes cope with 1,000 words?": (
        "It treats the words as independent within a class, so it needs 1,000 frequencies for "
        "each class where the full joint table needs 2¹⁰⁰⁰ − 1, and each is counted from all of "
        "that class's rows. Smoothing keeps an unseen word from ruling a class out, and adding "
        "logarithms keeps the product from underflowing."
    ),
}

WHY_RESCUES_DIFFER = (
    "Selection uses the training labels to find the columns that bear on the class. PCA never "
    "sees the labels: it keeps the directions of most variance, and among so many columns the "
    "noise has some of those."
)
