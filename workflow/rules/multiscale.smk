rule multiscale:
    localrule: True
    input:
        [],
