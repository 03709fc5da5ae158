sections:
  A1: {dataset: breast_cancer, positive: malignant, seed: 701}
  B1: {dataset: breast_cancer, positive: malignant, seed: 702}
datasets: {}
figures: {pdf: false}
