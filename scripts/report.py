"""Gather every study into one page."""

from knnlab.studies.experiments import Experiment
from knnlab.studies.params import Params
from knnlab.studies.report import render_index
from knnlab.tracking.receipts import RECEIPTS, is_under, job_of
from knnlab.tracking.step import Step


def main(step: Step) -> None:
    receipts = {
        job_of(path): step.read_json(path) for path in step.inputs if is_under(path, RECEIPTS)
    }
    own = [Experiment(job, each["script"], list(each["outputs"])) for job, each in receipts.items()]
    step.write("reports/index.html", render_index(step, step.settings("", Params), own))
