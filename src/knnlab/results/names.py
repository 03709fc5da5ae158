"""What figures, pages and sentences call the things that tables name by key."""

from knnlab.results.wording import capital

# As they stand within a sentence.
MODELS = {
    "knn": "k-NN",
    "multiscale": "multiscale k-NN",
    "stacked_knn": "stacked k-NN",
    "prototype": "prototypes",
    "naive_bayes": "Naive Bayes",
    "tree": "the tree",
    "logistic": "logistic regression",
    "forest": "the random forest",
    "majority": "the majority guess",
}
DISTANCES = {"euclidean": "Euclidean", "manhattan": "Manhattan", "cosine": "cosine"}
SCORES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "roc_auc": "ROC area",
    "log_loss": "log loss",
}

# As they stand alone, in a table or a legend.
MODEL_NAMES = {key: capital(name.removeprefix("the ")) for key, name in MODELS.items()}
RESCUE_NAMES = {
    "selection": "Selection",
    "pca": "PCA",
    "cosine": "Cosine",
    "spread_weights": "Spread weights",
    "cv_weights": "Tuned weights",
    "stacked_knn": MODEL_NAMES["stacked_knn"],
}
