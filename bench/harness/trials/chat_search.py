"""Searching a million messages, beside searching a tenth of that."""

import json
import random
import sqlite3
from contextlib import closing
from statistics import mean, median
from time import perf_counter
from uuid import UUID

from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import Model
from ..populate import sentence, tagged
from ..process import Process
from ..products import Workstead
from .server import free_port, wait_until_ready

MESSAGES_PER_CHAT = 10
CHATS_PER_PROJECT = 50
QUERIES = ["w1", "w300", "w20000", "w1+w300", "w1&projectId={project}"]
"""A common word, a middling one, a rare one, two at once, and a common one in one project."""


def in_100_000(product: Workstead, _: Model) -> Sample:
    return {Figure.SMALL_SEARCH_MS: _search(product, 100_000)}


def in_a_million(product: Workstead, _: Model) -> Sample:
    return {Figure.SEARCH_MS: _search(product, 1_000_000)}


def _search(product: Workstead, messages: int) -> float:
    _fill(product, messages // MESSAGES_PER_CHAT)
    port = free_port()

    def timed(query: str) -> float:
        started = perf_counter()
        answer = product.client(port).send(f"/api/v1/search?q={query.format(project=UUID(int=0))}")
        took = (perf_counter() - started) * 1000
        if not json.loads(answer)["items"]:
            raise InvalidRunError(f"the search for {query} found nothing")
        return took

    with Process(product, product.serve(port)) as process:
        wait_until_ready(product, process, port)
        return mean(median(timed(query) for _ in range(5)) for query in QUERIES)


def _fill(product: Workstead, chats: int) -> None:
    """Writes the rows itself, since a million messages would take too long through a model."""
    with closing(sqlite3.connect(product.data / "workstead.db")) as db, db:
        if db.execute("SELECT 1 FROM chats").fetchone():
            return
        workspace, org, user = db.execute("SELECT id, org_id, owner_id FROM workspaces").fetchone()
        projects = [UUID(int=number) for number in range(chats // CHATS_PER_PROJECT)]
        db.executemany(
            "INSERT INTO projects (id, org_id, workspace_id, slug, name, name_slug, folder, description,"
            " rights, memory, audiences, publish, tools, archived, color, accent, created_at)"
            " SELECT ?1, ?2, ?3, ?1, ?1, ?1, ?1, '',"
            " rights, memory, audiences, publish, tools, 0, '', 'subtle', 0"
            " FROM projects WHERE slug = 'bench'",
            [(str(project), org, workspace) for project in projects],
        )
        chance = random.Random(1)
        for number in range(chats):
            chat, project = str(UUID(int=number)), chance.choice(projects)
            db.execute(
                "INSERT INTO chats (id, org_id, workspace_id, user_id, project_id, status, prompt, mode,"
                " tools, created_at, updated_at)"
                " VALUES (?, ?, ?, ?, ?, 'todo', '\"\"', 'default', '{}', 0, 0)",
                (chat, org, workspace, user, str(project)),
            )
            for seq in range(1, MESSAGES_PER_CHAT + 1):
                text = sentence(chance)
                body = json.dumps({"type": "message", "text": text, "attachments": []})
                db.execute("INSERT INTO events VALUES (?1, ?2, ?3, ?2, 0, ?4)", (org, chat, seq, body))
                passage = (org, chat, seq, tagged(text, str(project), workspace))
                db.execute("INSERT INTO passages (org_id, chat_id, seq, terms) VALUES (?, ?, ?, ?)", passage)
