# The graph is written once, in the Snakefile. DVC calls it, and the build lists each file that it
# made in results.dvc.
stages:
  build:
    cmd: snakemake --cores all
    # Only the receipts know what is stale, so DVC always asks; with nothing to do that is quick.
    always_changed: true
    params:
      - params.yaml:

metrics:
  - reports/metrics

# Only what every study has, and no images: DVC cannot show those in a clone with an empty cache.
plots:
  - Iris, accuracy against k:
      x: k
      y:
        reports/tables/lecture/iris_accuracy.csv: test_accuracy
  - Circles, accuracy against k:
      x: k
      y:
        reports/tables/lecture/circles_accuracy.csv: test_accuracy
  - Nearest over farthest distance, against noise columns:
      x: added
      y:
        reports/tables/curse/contrast.csv: nearest_over_farthest
