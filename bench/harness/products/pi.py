"""The pi coding agent, in print mode."""

import json
from pathlib import Path

from ..install import Node, Npm
from .base import Locations, Product


class Pi(Product):
    name = "pi"
    packages = (Node("24.16.0"), Npm("@earendil-works/pi-coding-agent", "1.11.0"))

    def locate(self, locations: Locations) -> Path:
        return locations.in_peers("node_modules/.bin/pi")

    def configure(self, locations: Locations, model_url: str) -> None:
        self.env.update(PI_OFFLINE="1", PI_SKIP_VERSION_CHECK="1", PI_TELEMETRY="0")
        provider = {
            "api": "openai-completions",
            "apiKey": "$OPENAI_API_KEY",
            "baseUrl": model_url,
            "models": [{"id": "mock"}],
        }
        self.save(".pi/agent/models.json", json.dumps({"providers": {"mock": provider}}))

    def one_shot(self, prompt: str) -> list[str]:
        return ["--provider", "mock", "--model", "mock", "-p", prompt]
