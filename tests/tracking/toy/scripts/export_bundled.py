def main(step):
    step.write("data/datasets/breast_cancer.csv", "1\n2\n3\n")
    step.write("reports/tables/lecture/about.csv", "rows\n3\n")
    step.write("figures/lecture/about.png", "three rows")
