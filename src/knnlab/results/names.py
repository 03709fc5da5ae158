"""What figures and pages call the models and rescues that tables name by key."""

MODEL_NAMES = {
    "knn": "k-NN",
    "multiscale": "Multiscale k-NN",
    "prototype": "Prototypes",
    "naive_bayes": "Naive Bayes",
    "tree": "Tree",
    "majority": "Majority guess",
}
RESCUE_NAMES = {
    "selection": "Selection",
    "pca": "PCA",
    "cosine": "Cosine",
    "spread_weights": "Spread weights",
    "cv_weights": "Tuned weights",
}
