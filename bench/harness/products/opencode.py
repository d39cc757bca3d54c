"""opencode, with everything that it would download switched off."""

import json
from pathlib import Path

from ..client import Client
from ..install import Npm
from ..wire import Call
from .base import Locations, Server

SWITCHED_OFF = ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH", "SHARE")


class Opencode(Server):
    name = "opencode"
    packages = (Npm("opencode-ai", "1.19.5"),)
    ready_path = "/global/health"

    def locate(self, locations: Locations) -> Path:
        return locations.in_peers("node_modules/.bin/opencode")

    def configure(self, locations: Locations, model_url: str) -> None:
        self.env.update({f"OPENCODE_DISABLE_{part}": "1" for part in SWITCHED_OFF}, npm_config_offline="true")
        provider = {
            "models": {"mock": {"tool_call": True}},
            "npm": "@ai-sdk/openai-compatible",
            "options": {"apiKey": "{env:OPENAI_API_KEY}", "baseURL": model_url},
        }
        settings = {
            "enabled_providers": ["mock"],
            "model": "mock/mock",
            "provider": {"mock": provider},
            "small_model": "mock/mock",
        }
        self.save(".config/opencode/opencode.json", json.dumps(settings))

    def write(self, name: str, text: str) -> Call:
        return Call("write", {"filePath": str(self.files / name), "content": text})

    def read(self, name: str) -> Call:
        return Call("read", {"filePath": str(self.files / name)})

    def one_shot(self, prompt: str) -> list[str]:
        return ["run", prompt]

    def serve(self, port: int) -> list[str]:
        return ["serve", "--hostname", "127.0.0.1", "--port", str(port)]

    def chat(self, port: int, prompt: str) -> str:
        client = Client(port)
        chat = client.field("id", "/session", {})
        return client.send(f"/session/{chat}/message", {"parts": [{"type": "text", "text": prompt}]})
