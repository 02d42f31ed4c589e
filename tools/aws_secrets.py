"""Writes policy/data/aws-secrets.yaml: the `aws` operations whose answers can hold a secret.

Run it with botocore installed: `python tools/aws_secrets.py`.
"""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import botocore
import botocore.session
from botocore.model import Shape

OUTPUT = Path(__file__).parents[1] / "policy/data/aws-secrets.yaml"

# Names are matched as the command line spells them: `client-secret`.
SECRET = re.compile(
    r"(?:.*-)?(?:passwords?|passphrase|secret|secret-(?:string|binary|value)|user-data|plaintext"
    r"|(?:secret|secret-access|private|api|auth|shared|stream|license)-key|connection-string"
    r"|(?:access|auth|authorization|session|refresh|id|bearer|api)-token)"
)
ENVIRONMENT = re.compile(
    r"(?:.*-)?(?:environment|env|(?:environment|env)-(?:variables|vars)(?:-override)?)"
)
# The models also mark names, addresses and free text as sensitive, so the name must agree.
IF_SENSITIVE = re.compile(
    r"(?:.*-)?(?:token|credentials?|password|secrets?|psk|ckn|cak|variables|pin|seed|key-material"
    r"|(?:access|signing|encryption|session|host|content)-key|auth|authorization)(?:-value|-data)?"
)
HARMLESS = re.compile(r".*(?:next|client|page|pagination|continuation|idempotency|request)-token")
# The service masks the secrets of the first two, and the last only names a role.
NEVER_SENT = {"pending-modified-values", "authenticate-oidc-config", "task-credentials"}
# Operations that the names do not give away.
ALSO = {
    "apigateway": ["get-api-key", "get-api-keys"],
    "cognito-idp": ["describe-identity-provider"],
    "elasticbeanstalk": ["describe-configuration-settings"],
    "glue": ["get-connection", "get-connections"],
}
COMMANDS = {"s3": "s3api", "config": "configservice", "codedeploy": "deploy"}


def holds_secret(shape: Shape, name: str, seen: set[tuple[str, str]]) -> bool:
    if (shape.name, name) in seen or name in NEVER_SENT or HARMLESS.fullmatch(name):
        return False
    seen.add((shape.name, name))
    if shape.metadata.get("sensitive") and IF_SENSITIVE.fullmatch(name):
        return True
    if shape.type_name in ("string", "blob"):
        return not shape.metadata.get("enum") and bool(SECRET.fullmatch(name))
    if shape.type_name in ("map", "list") and ENVIRONMENT.fullmatch(name):
        return True
    return any(holds_secret(part, called, seen) for called, part in parts_of(shape, name))


def parts_of(shape: Shape, name: str) -> Iterator[tuple[str, Shape]]:
    if shape.type_name == "structure":
        for member, part in shape.members.items():
            # EC2 wraps an attribute as `UserData: {Value: …}`.
            is_wrapped = member == "Value" and len(shape.members) == 1
            yield name if is_wrapped else botocore.xform_name(member, "-"), part
    elif shape.type_name == "list":
        yield name, shape.member
    elif shape.type_name == "map":
        yield name, shape.value


def main() -> None:
    session = botocore.session.get_session()
    lines = [f"# Written by tools/aws_secrets.py from botocore {botocore.__version__}."]
    for service in session.get_available_services():
        model = session.get_service_model(service)
        found = set(ALSO.get(service, ()))
        for operation in model.operation_names:
            answer = model.operation_model(operation).output_shape
            if answer and holds_secret(answer, "", set()):
                found.add(botocore.xform_name(operation, "-"))
        if found:
            entry = f"{COMMANDS.get(service, service)}: {' '.join(sorted(found))}"
            lines += textwrap.wrap(entry, 100, subsequent_indent="  ", break_on_hyphens=False)
    OUTPUT.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
