"""The protocol of the class activity, which the sections, their kits and the curse share."""

TEST_SHARE = 0.3
FIRST_K = 5  # before any k is chosen, and again under noise
FOLDS = 5
METRICS = ("euclidean", "manhattan")
DEFAULT_MAX_K = 25
MODELS = ("knn", "naive_bayes", "tree")
TREE_DEPTH = 3
NOISE_COLUMNS = (0, 10, 100, 1000)
NOISE_ROWS = (1400, 600)  # the most training and test rows that get noise, so that it is quick
SHELL_THICKNESS = 0.005  # not the lecture's, whose answers are on its slides
SELECTED_COLUMNS = 10  # that the rescue by selection keeps, if the slice has so many
COMPONENTS = 5  # that the rescue by PCA keeps
FEWEST_OF_A_CLASS = 8  # one for each fold, and some to test
