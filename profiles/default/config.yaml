# Receipts decide what is stale (see docs/staleness.md), so Snakemake's own guesses are off.
rerun-triggers: [mtime]
rerun-incomplete: true
scheduler: greedy
# The workflow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
