rerun-incomplete: true
scheduler: greedy
# The workflow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
