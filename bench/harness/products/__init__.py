"""One driver per product."""

from .base import Locations, Product, Server
from .codex import Codex, CodexNoSandbox
from .llms import Llms
from .opencode import Opencode
from .pi import Pi
from .workstead import Workstead, WorksteadShell

PEERS: tuple[type[Product], ...] = (Pi, Llms, Opencode, Codex, CodexNoSandbox)
PRODUCTS: tuple[type[Product], ...] = (Workstead, WorksteadShell, *PEERS)

__all__ = [
    "PEERS",
    "PRODUCTS",
    "Codex",
    "Llms",
    "Locations",
    "Opencode",
    "Pi",
    "Product",
    "Server",
    "Workstead",
    "WorksteadShell",
]
