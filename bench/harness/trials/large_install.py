"""The start, idle memory, and every list, screen and command on a large install, beside a small one."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from statistics import median
from time import perf_counter, sleep

from .. import browser
from ..figures import Figure, Sample
from ..memory import resident
from ..model import Model
from ..populate import SHARED, add_chats, add_people
from ..process import Process
from ..products import Locations, Workstead
from ..wire import Json
from .server import SETTLE_SECONDS, free_port, wait_until_ready

SMALL, LARGE = 2, 200
"""Members. Each brings 10 projects, 500 chats and 5,000 messages."""
FILL_SECONDS = 1800

READS = """
account active-project agents agents/{agent}?workspace=personal agents/{agent}/use?workspace=personal
budgets channels chats chats?status=done chats?pinned=true chats?archived=true chats?unbound=true
chats?projectId={project} chats/{chat} chats/{chat}/context chats/{chat}/export chats/{chat}/log connectors
folders/{project}/entries folders/{project}/jobs folders/{project}/routines inbox me me/memory modes orgs
orgs/{org}/audiences orgs/{org}/audit orgs/{org}/audit?q=nothing orgs/{org}/feedback orgs/{org}/invitations
orgs/{org}/members orgs/{org}/memory orgs/{org}/proposed-edits projects projects?archived=true
projects/{project} projects/{project}/budget projects/{project}/deletion projects/{project}/gallery
projects/{project}/library projects/{project}/memory projects/{project}/people projects/{project}/proposals
projects/{project}/tasks projects/{project}/tools providers search?q=w1 search?q=w300 search?q=w1+w300
search?q=nothing search?q=w1&projectId={project} search?q=w1&workspace=personal settings skills statuses
storage tokens tools trash usage usage?project={project} users workspaces workspaces/team/members
"""
GUEST_CALLS: dict[str, Json] = {
    "context": {},
    "ls": {},
    "recall": {"query": "w1"},
    "search_chats": {"query": "w1"},
    "write": {"path": "note.txt", "content": "A note"},
}
COMMANDS = """
agent list, budget show -p {project}, chat context {chat}, chat export {chat}, chat list,
chat rename {chat} Renamed, inbox, memory list -p {project}, project create {new}, project list,
project show {project}, run -p {project} Hello, search w300, skill list, token list, tools -p {project},
trash list, usage, user list, workspace list
"""
SCREENS = """
chats/{chat} chats inbox board search?q=w300 projects projects/{project} projects/{project}/people usage
agents agents/{agent}?workspace=personal skills connectors settings organization organization/audit
organization/storage
"""


@dataclass(frozen=True)
class Install:
    product: Workstead
    port: int
    ids: Mapping[str, str]
    """Of the organization, the first agent, the shared workspace, and its newest chat with its project."""

    def serve(self) -> Process:
        return Process(self.product, self.product.serve(self.port), FILL_SECONDS)

    def address(self, path: str) -> str:
        if "workspace=" not in path:
            path += "&workspace={workspace}" if "?" in path else "?workspace={workspace}"
        return path.format_map(self.ids)

    def send(self, path: str, body: Json | None = None) -> str:
        return self.product.client(self.port).send(f"/api/v1/{self.address(path)}", body)

    def call(self, tool: str) -> None:
        asked = {"name": tool, "arguments": GUEST_CALLS[tool]}
        self.product.client(self.port).call_tool(f"/api/v1/{self.address('projects/{project}/mcp')}", asked)

    def command(self, words: str) -> None:
        typed = words.format(**self.ids, new=f"new-{perf_counter()}").split()
        self.product.command(*typed, "--workspace", SHARED)


Costs = dict[str, Sequence[float]]
"""Of each thing, on the small install and on the large one."""


def beside_a_small_one(product: Workstead, model: Model) -> Sample:
    installs = [_filled(product, model, members) for members in (SMALL, LARGE)]
    commands = re.split(r",\s", COMMANDS.strip())
    with ExitStack() as servers:
        starts, idle = zip(*(_start(install, servers) for install in installs), strict=True)
        lists = _timed(installs, Install.send, READS.split(), 9)
        lists |= _timed(installs, Install.call, list(GUEST_CALLS), 9, "MCP: ")
        served = _timed(installs, Install.command, commands, 3)
        screens = _screens(installs)
    alone = _timed(installs, Install.command, commands, 3, "with no server: ")
    pairs = {
        (Figure.SMALL_READY_MS, Figure.LARGE_READY_MS): starts,
        (Figure.SMALL_IDLE_MIB, Figure.LARGE_IDLE_MIB): idle,
        (Figure.SMALL_LIST_MS, Figure.LARGE_LIST_MS): _worst(lists),
        (Figure.SMALL_COMMAND_MS, Figure.LARGE_COMMAND_MS): _worst(served | alone),
        (Figure.SMALL_SCREEN_MS, Figure.LARGE_SCREEN_MS): _worst(screens),
    }
    return {figure: cost for pair, costs in pairs.items() for figure, cost in zip(pair, costs, strict=True)}


@cache
def _filled(beside: Workstead, model: Model, members: int) -> Install:
    root = beside.root / f"{members}-members"
    root.mkdir()
    product, port = Workstead(Locations(beside.program, beside.peers), root, model.url), free_port()
    with Install(product, port, {}).serve() as process:
        wait_until_ready(product, process, port)
        add_chats(product, port, add_people(product, port, members))
        client = product.client(port)
        [chat] = json.loads(client.send(f"/api/v1/chats?workspace={SHARED}&limit=1"))["items"]
        ids = {
            "org": client.field("orgId", "/api/v1/me"),
            "agent": json.loads(client.send("/api/v1/agents"))["items"][0]["id"],
            "workspace": client.field("id", f"/api/v1/workspaces/{SHARED}"),
            "chat": chat["id"],
            "project": chat["projectId"],
        }
    return Install(product, port, ids)


def _start(install: Install, servers: ExitStack) -> tuple[float, float]:
    process = servers.enter_context(install.serve())
    wait_until_ready(install.product, process, install.port)
    ready_ms = process.elapsed_ms()
    sleep(SETTLE_SECONDS)
    return ready_ms, resident(process.pid)


def _timed(
    installs: Sequence[Install],
    do: Callable[[Install, str], object],
    things: Sequence[str],
    rounds: int,
    prefix: str = "",
) -> Costs:
    """The installs take turns, so that a busy moment slows both."""

    def turns(thing: str) -> Iterator[list[float]]:
        for _ in range(rounds):
            yield [_ms(partial(do, install, thing)) for install in installs]

    return {prefix + thing: [median(each) for each in zip(*turns(thing), strict=True)] for thing in things}


def _ms(work: Callable[[], object]) -> float:
    started = perf_counter()
    work()
    return (perf_counter() - started) * 1000


def _screens(installs: Sequence[Install]) -> Costs:
    screens = SCREENS.split()
    visits = [
        {"url": f"http://127.0.0.1:{each.port}/{each.address(screen)}", "token": each.product.client(0).token}
        for screen in [screens[0], *screens]
        for each in installs
    ]
    # The first screen comes twice, since its first visit fills the browser's cache.
    times = [each["ms"] for each in browser.drive(installs[0].product, "settle", {"visits": visits})][2:]
    return {f"/{screen}": times[2 * place : 2 * place + 2] for place, screen in enumerate(screens)}


def _worst(costs: Costs) -> Sequence[float]:
    ranked = sorted(costs.items(), key=lambda each: each[1][1] / each[1][0], reverse=True)
    for thing, (small, large) in ranked:
        print(f"{large / small:7.2f}× {large:9.2f} ms  {thing}", file=sys.stderr)
    return ranked[0][1]
