rule kit:
    localrule: True
    input:
        [],
