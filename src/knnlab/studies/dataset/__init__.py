"""The study of a table that the user brings: which k, which classifier, and is it cursed?"""
