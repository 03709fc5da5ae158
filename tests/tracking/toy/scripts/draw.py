from knnlab.toy.plot import picture


def main(step, name):
    metrics = step.source(f"reports/metrics/section_{name}.json").read_text()
    for suffix in ["png", "svg", "pdf"][: 2 + step.settings("figures.pdf")]:
        step.write(f"figures/sections/{name}/score.{suffix}", picture(metrics))
    step.write(f"reports/keys/{name}.html", metrics)
