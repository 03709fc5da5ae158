def main(step, dataset):
    raw = step.source(step.settings(f"datasets.{dataset}.path"))
    step.write(f"data/datasets/{dataset}.csv", raw.read_bytes())
