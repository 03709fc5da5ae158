rule sections:
    localrule: True
    input:
        [],
