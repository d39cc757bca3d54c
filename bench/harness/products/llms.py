"""llms.py, with the scripted model as its only provider."""

import json
from pathlib import Path

from ..client import Client
from ..install import Pip
from ..wire import Call
from .base import Locations, Server

PACKAGE = Pip("llms_py", "4.0.26", venv="llms")


class Llms(Server):
    name = "llms.py"
    packages = (PACKAGE,)
    ready_path = "/models"

    def locate(self, locations: Locations) -> Path:
        return locations.in_peers("llms/bin/llms")

    def configure(self, locations: Locations, model_url: str) -> None:
        self.env["LLMS_DISABLE_UPDATE"] = "1"
        settings = json.loads(locations.in_peers("llms/lib/*/site-packages/llms/llms.json").read_text())
        settings["limits"]["max_iterations"] = 20  # It ships with 10, and the task takes 11.
        settings["defaults"]["summarize"]["model"] = "mock"
        model = {"id": "mock", "name": "mock", "tool_call": True, "cost": {"input": 0, "output": 0}}
        provider = {
            "api": model_url,
            "api_key": "$OPENAI_API_KEY",
            "enabled": True,
            "id": "mock",
            "models": {"mock": model},
            "npm": "@ai-sdk/openai-compatible",
        }
        settings["providers"] = {"mock": provider}
        self.save(".llms/llms.json", json.dumps(settings))

    def version(self) -> str:
        return PACKAGE.version

    def write(self, name: str, text: str) -> Call:
        return Call("write_file", {"path": str(self.files / name), "content": text})

    def read(self, name: str) -> Call:
        return Call("read_text_file", {"path": str(self.files / name)})

    def one_shot(self, prompt: str) -> list[str]:
        return ["-m", "mock", "--args", "stream=true", prompt]

    def serve(self, port: int) -> list[str]:
        return ["--serve", str(port)]

    def prepare(self, port: int) -> None:
        """As a server it refuses files outside its active project."""
        for path in "/ext/projects/save/bench", "/ext/projects/active":
            Client(port).send(path, {"name": "bench"})
        self.files = self.home / ".llms/user/default/projects/bench"

    def chat(self, port: int, prompt: str) -> str:
        request = {"model": "mock", "stream": True, "messages": [{"role": "user", "content": prompt}]}
        return Client(port).send("/v1/chat/completions", request)
