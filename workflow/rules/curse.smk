rule curse:
    localrule: True
    input:
        [],
