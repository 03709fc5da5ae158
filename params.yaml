# Every setting of the study; docs/settings.md lists the optional ones.

sections: # one line each; columns is a glob or a list of names
  A1: {dataset: breast_cancer, columns: "mean *", positive: malignant, seed: 701}
  B1: {dataset: breast_cancer, columns: "worst *", positive: malignant, seed: 702}

# Your own tables, which `knnlab add` enters; iris, wine, breast_cancer and digits need no entry.
datasets: {}

lecture:
  splits: 50 # random splits behind each error bar
  fresh_seeds: 100 # other seeds on which each claim is tried again
  varying_k: {ks: [1, 5, 25]} # docs/lecture.md lists every example's settings
  shell: {thickness: 0.01}
  circles: {noise: 0.1}
  iris: {max_k: 19}

curse: # the slice that noise columns are added to
  dataset: breast_cancer
  columns: "mean *"
  noise_columns: [0, 10, 30, 100, 300, 1000]
  splits: 20
  seed: 0

multiscale:
  splits: 30
  seed: 0

exercise: # the table to work by hand; its last column is the class
  columns: [A, B, class]
  rows: [[true, 1, "+"], [false, 3, "+"], [true, 5, "+"], [false, 2, "-"]]
  query: [false, 4]

worksheets:
  count: 3 # by-hand sheets for each section

figures:
  style: default # a matplotlib style, such as dark_background, or an .mplstyle file
  titles: true
  pdf: false # PNG and SVG are always written

claims: # what the lecture states; checked against the results, never used to make them
  one_neighbour_training_accuracy: 1.0
  all_neighbours_predict_majority: true
  iris_best_k: 13
  iris_error_bar_overlaps: [9, 11]
  circles_accuracy: 0.72
  circles_precision: 1.0
  circles_recall: 0.5
  circles_best_k: 2
  iris_tree_best_leaves: 9
  digits_best_k: 3
  bins_per_point_at_40_dimensions: 1.0e+36
  shell_fraction_at_100_dimensions: 0.63
  shell_fraction_at_300_dimensions: 0.95
  min_over_average_climbs: true
  cosine_concentrates_less: true
  meningitis_posterior: 0.0015
