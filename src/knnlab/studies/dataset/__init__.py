"""The study of a table that the user brings: which k, which classifier, and is it cursed?

`problem` deals the splits, `evaluate` fits the `models` on each, `scoring` tests their leads, and
`summary` turns that into tables and metrics. `verdict`, `score_table`, `figures` and `chapter`
need only those. The command, the pipeline's scripts and `api` all take these steps.
"""
