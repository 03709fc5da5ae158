rerun-incomplete: true
scheduler: greedy
show-failed-logs: true
# The workflow takes a lock of its own, which a killed run cannot leave behind.
nolock: true
