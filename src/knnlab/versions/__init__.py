"""Save, compare, check and hand on versions of a study.

These run in the installed `knnlab`, which may be older or newer than the study's own copy, so they
rely only on stored formats and leave all building to the study's workflow.
"""
