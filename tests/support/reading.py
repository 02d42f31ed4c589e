"""Shows in one line what the engine finds in a command."""


def effects_of(judge, command, **options):
    """Such as `read a.txt, execute python3 -c`, with paths from the project or the home folder."""
    judgement = judge.in_full(command, **options)
    project = judgement.context.workspace
    home = project.rpartition("/")[0]
    lines = (
        f"{effect.kind} {effect.target}".replace(f"{project}/", "")
        .replace(project, ".")
        .replace(home, "~")
        + (f" ({effect.risk})" if effect.risk and effect.kind != "destroy" else "")
        for effect in judgement.decision.effects
    )
    return ", ".join(dict.fromkeys(lines))
