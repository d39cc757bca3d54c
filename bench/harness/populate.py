"""Fills an install with a team's members, projects and chats."""

import json
import random
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any
from uuid import UUID

from .client import Client
from .errors import InvalidRunError
from .products import Workstead

PROJECTS_PER_MEMBER = 10
"""Half lie in the member's own workspace, and half in the one that all share."""
CHATS_PER_PROJECT = 50
RUNS_PER_CHAT = 5
"""Each is two messages."""
DAYS = 365
SHARED = "team"
WORDS = [f"w{rank}" for rank in range(1, 50_001)]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
_SAID = "Title"
"""What the scripted model answers, and so what stands for any text in the pattern."""

Row = dict[str, Any]


def sentence(chance: random.Random, words: int = 12) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=_ZIPF, k=words))


def tagged(text: str, project: str, workspace: str) -> str:
    """As the search index holds it."""
    return f"#{UUID(project).hex} #{UUID(workspace).hex} {text}"


@dataclass(frozen=True)
class Place:
    """A project, and the members who chat in it."""

    workspace: str
    project: str
    users: list[str]


def add_people(product: Workstead, port: int, members: int) -> list[Place]:
    """Through the API. The install's owner is one of them."""
    owner = product.client(port)
    shared = owner.field("id", "/api/v1/workspaces", {"name": SHARED, "shared": True})
    clients = {owner.field("id", "/api/v1/me"): owner}
    for number in range(1, members):
        email = f"member{number}@example.com"
        user = owner.field("id", "/api/v1/users", {"email": email, "role": "member"})
        owner.send(f"/api/v1/workspaces/{shared}/members/{user}", {}, "PUT")
        clients[user] = Client(port, owner.field("token", "/api/v1/tokens", {"user": email}))

    places: list[Place] = []
    everyone = list(clients)
    for user, client in clients.items():
        workspaces = json.loads(client.send("/api/v1/workspaces"))["items"]
        own = next(each["id"] for each in workspaces if each["id"] != shared)
        for workspace, users in [(own, [user]), (shared, everyone)] * (PROJECTS_PER_MEMBER // 2):
            made = {"name": f"Project {len(places)}"}
            project = client.field("id", f"/api/v1/projects?workspace={workspace}", made)
            places.append(Place(workspace, project, users))
    return places


def add_chats(product: Workstead, port: int, places: list[Place]) -> None:
    """Copies of one real chat, written straight into the database: through a model they would take hours."""
    client = product.client(port)
    pattern = client.field("id", "/api/v1/chats", {"projectId": product.project_id})
    for _ in range(RUNS_PER_CHAT):
        run = client.field("id", f"/api/v1/chats/{pattern}/messages", {"text": _SAID})
        if client.field("text", f"/api/v1/runs/{run}?wait=60") != _SAID:
            raise InvalidRunError("the chat that the others are copied from got no answer")

    with closing(sqlite3.connect(product.data / "workstead.db")) as db, db:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA cache_size = -1000000")
        copier = _Copier(db, pattern)
        total = len(places) * CHATS_PER_PROJECT
        newest = copier.chat["updated_at"]
        for number in range(total):
            copier.copy(copier.chance.choice(places), newest - (total - number) * DAYS * 86_400_000 // total)


class _Copier:
    def __init__(self, db: sqlite3.Connection, pattern: str) -> None:
        def rows(table: str, column: str = "chat_id") -> list[Row]:
            return [dict(row) for row in db.execute(f"SELECT * FROM {table} WHERE {column} = ?", (pattern,))]

        self.db, self.chance = db, random.Random(1)
        [self.chat] = rows("chats", "id")
        self.runs, self.events = rows("runs"), rows("events")
        self.passages = {row["seq"]: row for row in rows("passages")}
        self.usage = dict(db.execute("SELECT * FROM usage").fetchone())

    def copy(self, place: Place, at: int) -> None:
        chance, chat, user = self.chance, self._id(at), self.chance.choice(place.users)
        self._insert(
            "chats",
            self.chat,
            id=chat,
            workspace_id=place.workspace,
            project_id=place.project,
            user_id=user,
            title=sentence(chance, 4),
            status=chance.choice(["backlog", "todo", "needs-review", "done", "done", "done"]),
            created_at=at,
            updated_at=at,
        )
        runs = {run["id"]: self._id(at) for run in self.runs}
        for run in self.runs:
            self._insert("runs", run, id=runs[run["id"]], chat_id=chat, user_id=user)
        for event in self.events:
            body = event["body"]
            if passage := self.passages.get(event["seq"]):
                text = sentence(chance)
                body, terms = body.replace(_SAID, text), tagged(text, place.project, place.workspace)
                self._insert("passages", passage, id=None, chat_id=chat, terms=terms)
            self._insert("events", event, chat_id=chat, run_id=runs[event["run_id"]], at=at, body=body)
        day = datetime.fromtimestamp(at / 1000, UTC).date().isoformat()
        self._insert("usage", self.usage, "OR IGNORE", day=day, user_id=user, project_id=place.project)

    def _id(self, at: int) -> str:
        """Ordered by time, as the product's are."""
        return str(UUID(int=at << 80 | self.chance.getrandbits(80)))

    def _insert(self, table: str, pattern: Row, how: str = "", **changes: object) -> None:
        marks = ", ".join("?" * len(pattern))
        self.db.execute(f"INSERT {how} INTO {table} VALUES ({marks})", [*(pattern | changes).values()])
