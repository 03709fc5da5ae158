rule exercise:
    localrule: True
    input:
        [],
