rule export_bundled:
    output:
        done("export_bundled"),
    shell:
        STEP


rule export_table:
    output:
        done("export_table/{dataset}"),
    shell:
        STEP


rule evaluate:
    input:
        lambda wildcards: exported(settings.sections[wildcards.section].dataset),
    output:
        done("evaluate/{section}"),
    shell:
        STEP


rule draw:
    input:
        done("evaluate/{section}"),
    output:
        done("draw/{section}"),
    shell:
        STEP


rule report:
    input:
        done("export_bundled"),
        [done(f"draw/{section}") for section in settings.sections],
    output:
        done("report"),
    shell:
        STEP


rule kit_section:
    input:
        done("evaluate/{section}"),
    output:
        done("kit_section/{section}"),
    shell:
        STEP


rule kit:
    input:
        [done(f"kit_section/{section}") for section in settings.sections],
