# Receipts decide what is stale (see docs/staleness.md), so Snakemake's own guesses are off.
rerun-triggers: [mtime]
rerun-incomplete: true
scheduler: greedy
