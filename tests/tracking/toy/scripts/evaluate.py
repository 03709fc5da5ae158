import json

from knnlab.toy.experiment import score


def main(step, name):
    section = step.settings(f"sections.{name}")
    rows = step.source(f"data/datasets/{section['dataset']}.csv").read_text().split()
    step.write(f"data/slices/{name}.csv", "\n".join(rows))
    metrics = {"section": name, "accuracy": score(rows, section["seed"]), "accuracy_se": 0.001}
    step.write(f"reports/metrics/section_{name}.json", json.dumps(metrics))
