def main(step):
    keys = [step.source(f"reports/keys/{name}.html") for name in step.settings("sections")]
    step.write("reports/index.html", "Report\n" + "\n".join(key.read_text() for key in keys))
