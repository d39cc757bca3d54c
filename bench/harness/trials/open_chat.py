"""Opening a chat of 10,000 messages in Chromium, beside opening one of 10."""

import json
import sqlite3
from contextlib import closing
from statistics import median
from uuid import uuid4

from .. import browser
from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..model import Model
from ..process import Process
from ..products import Workstead
from .server import free_port, wait_until_ready

SHORT, LONG = 10, 10_000
ROUNDS = 5
QUESTION = "What does step {} do, and why?"
ANSWER = "Step {} reads `config.toml`, then:\n\n- checks **each** key\n- names the first that is wrong"
LAST_WORDS = "Step 1 reads"
"""Exchanges count down, so that both chats end alike."""


def long_and_short(product: Workstead, _: Model) -> Sample:
    port = free_port()
    with Process(product, product.serve(port)) as process:
        wait_until_ready(product, process, port)
        chats = [_chat(product, port, messages) for messages in (SHORT, LONG)]
        opened = _open(product, port, chats * ROUNDS)
    short, long = opened[::2], opened[1::2]
    return {
        Figure.SHORT_CHAT_MS: median(each["ms"] for each in short),
        Figure.LONG_CHAT_MS: median(each["ms"] for each in long),
        Figure.SCRIPT_KB: max(each["scriptBytes"] for each in opened) / 1000,
    }


def _chat(product: Workstead, port: int, messages: int) -> str:
    """One real run is the pattern for the rest, since 5,000 would take minutes."""
    client = product.client(port)
    chat = client.field("id", "/api/v1/chats", {"projectId": product.project_id})
    run = client.field("id", f"/api/v1/chats/{chat}/messages", {"text": QUESTION.format(0)})
    answer = json.loads(client.send(f"/api/v1/runs/{run}?wait=60"))["text"]

    with closing(sqlite3.connect(product.data / "workstead.db")) as db, db:
        select = "SELECT org_id, at, body ->> 'type', body FROM events WHERE chat_id = ? ORDER BY seq"
        pattern = db.execute(select, (chat,)).fetchall()
        db.execute("DELETE FROM events WHERE chat_id = ?", (chat,))
        seq, exchanges = 0, messages // 2
        for number in range(exchanges, 0, -1):
            copy = str(uuid4()) if number > 1 else run
            for org, at, kind, body in pattern:
                if number == exchanges or kind not in ("prompt", "note"):
                    seq += 1
                    said = body.replace(QUESTION.format(0), QUESTION.format(number))
                    said = said.replace(json.dumps(answer), json.dumps(ANSWER.format(number)))
                    db.execute(
                        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", (org, chat, seq, copy, at, said)
                    )
        count = "SELECT COUNT(*) FROM events WHERE chat_id = ? AND body ->> 'type' IN ('message', 'reply')"
        if (found := db.execute(count, (chat,)).fetchone()[0]) != messages:
            raise InvalidRunError(f"the chat has {found} messages, not {messages}")
    return chat


def _open(product: Workstead, port: int, chats: list[str]) -> list[dict[str, float]]:
    job = {
        "token": product.client(port).token,
        "urls": [f"http://127.0.0.1:{port}/chats/{chat}" for chat in chats],
        "lastWords": LAST_WORDS,
    }
    return browser.drive(product, "open_chat", job)
