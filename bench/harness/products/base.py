"""What a driver must say about its product."""

import os
import shlex
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from ..errors import InvalidRunError
from ..install import Package
from ..wire import Call


@dataclass(frozen=True)
class Locations:
    binary: Path | None
    """Workstead's, if it is to be measured."""
    peers: Path

    def in_peers(self, pattern: str) -> Path:
        for path in self.peers.glob(pattern):
            return path
        raise FileNotFoundError(f"{self.peers} has no {pattern}; delete the folder to install it afresh")


class Product(ABC):
    """A product set up under `root`, with an empty home and project and a bare environment."""

    name: ClassVar[str]
    packages: ClassVar[tuple[Package, ...]] = ()

    def __init__(self, locations: Locations, root: Path, model_url: str) -> None:
        self.root, self.home, self.cwd = root, root / "home", root / "project"
        self.files = self.cwd
        """Where the task's files land."""
        for folder in self.home, self.cwd, root / "tmp":
            folder.mkdir()
        self.env = {
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "OPENAI_API_KEY": "x",
            "PATH": f"{locations.peers / 'node/bin'}:{os.environ['PATH']}",
            "TMPDIR": str(root / "tmp"),
        }
        self.program = self.locate(locations)
        self.configure(locations, model_url)

    @abstractmethod
    def locate(self, locations: Locations) -> Path: ...

    @abstractmethod
    def configure(self, locations: Locations, model_url: str) -> None: ...

    @abstractmethod
    def one_shot(self, prompt: str) -> list[str]:
        """The arguments that do one task, print its answer and exit."""

    def write(self, name: str, text: str) -> Call:
        return Call("write", {"path": name, "content": text})

    def read(self, name: str) -> Call:
        return Call("read", {"path": name})

    def version(self) -> str:
        return self.command("--version").split()[-1]

    def command(self, *arguments: str) -> str:
        """Runs the product, untimed."""
        done = subprocess.run(
            [self.program, *arguments],
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
        )
        if done.returncode != 0:
            raise InvalidRunError(f"`{shlex.join(arguments)}` exited with {done.returncode}: {done.stderr}")
        return done.stdout

    def save(self, path_in_home: str, text: str) -> None:
        path = self.home / path_in_home
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


class Server(Product):
    """A product that also takes chats over HTTP."""

    ready_path: ClassVar[str]

    @abstractmethod
    def serve(self, port: int) -> list[str]:
        """The arguments that start the server."""

    def prepare(self, port: int) -> None:
        """Untimed set-up that needs the server running."""

    @abstractmethod
    def chat(self, port: int, prompt: str) -> str:
        """Does one task in a new chat, and returns text that holds the answer."""


class ShellSteps(Product):
    """Does each step with a command instead of a file tool."""

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    def write(self, name: str, text: str) -> Call:
        return self.shell(f"printf %s {shlex.quote(text)} > {name}")

    def read(self, name: str) -> Call:
        return self.shell(f"cat {name}")
