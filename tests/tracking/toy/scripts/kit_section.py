def main(step, name):
    metrics = step.source(f"reports/metrics/section_{name}.json").read_text()
    step.write(f"reports/kit/{name}/staff/solution.ipynb", metrics)
