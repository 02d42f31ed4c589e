"""`approvals --version`, which waits for neither Typer nor the engine."""


def print_version(*, as_json: bool) -> None:
    import json
    from importlib.metadata import version

    number = version("approvals-engine")
    print(json.dumps({"version": number}) if as_json else f"approvals {number}")
