rule lecture:
    localrule: True
    input:
        [],
