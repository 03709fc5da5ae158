"""`python -m knnlab.tracking.tidy STAMP...` removes the results that those jobs do not need."""

import sys

from knnlab.tracking.leftovers import find_leftovers, remove_results
from knnlab.tracking.receipts import read_receipts
from knnlab.tracking.stamps import job_of

if __name__ == "__main__":
    remove_results(find_leftovers(read_receipts(), map(job_of, sys.argv[1:])))
