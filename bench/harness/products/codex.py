"""Codex, which gives a model that it does not know a shell and no file tools."""

from pathlib import Path

from ..install import Npm
from ..wire import Call
from .base import Locations, ShellSteps

SETTINGS = """\
model = "mock"
model_provider = "mock"
analytics.enabled = false
check_for_update_on_startup = false
features.apps = false
features.plugins = false
feedback.enabled = false

[model_providers.mock]
base_url = "{url}"
env_key = "OPENAI_API_KEY"
name = "mock"
wire_api = "responses"
"""


class Codex(ShellSteps):
    name = "codex"
    packages = (Npm("@openai/codex", "0.177.4"),)
    sandbox = "workspace-write"

    def locate(self, locations: Locations) -> Path:
        """The native binary: npm's launcher would add the start of Node.js."""
        return locations.in_peers("node_modules/@openai/codex-*/vendor/*/bin/codex")

    def configure(self, locations: Locations, model_url: str) -> None:
        self.save(".codex/config.toml", SETTINGS.format(url=model_url))

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def one_shot(self, prompt: str) -> list[str]:
        return ["exec", "--skip-git-repo-check", "--sandbox", self.sandbox, prompt]


class CodexNoSandbox(Codex):
    name = "codex-nosandbox"
    sandbox = "danger-full-access"
