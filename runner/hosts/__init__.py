"""The agents that we can be hooked into. Each is one module, with one subclass of `Host`."""

from approvals.runner.hosts.claude import Claude
from approvals.runner.hosts.codex import Codex
from approvals.runner.hosts.copilot import Copilot
from approvals.runner.hosts.gemini import Gemini
from approvals.runner.hosts.host import Host
from approvals.runner.hosts.opencode import OpenCode

HOSTS: dict[str, Host] = {
    host.name: host for host in (Claude(), Codex(), Gemini(), Copilot(), OpenCode())
}
