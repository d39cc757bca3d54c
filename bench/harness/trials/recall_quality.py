"""How many held-out questions miss their answer in the first ten entries, beside BM25."""

import json
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import cache
from pathlib import Path
from time import sleep

from ..client import Client
from ..errors import InvalidRunError
from ..figures import Figure, Sample
from ..install import Pip
from ..model import Model
from ..products import Locations, Workstead
from ..questions import SOURCE, Memory, cues, memories
from .recall_speed import LOCAL_MODEL, provide_model, recall, require_no_problem, serving

BM25 = Pip("bm25s", "0.3.18", "bm25"), Pip("pystemmer", "3.1.0", "bm25")
START = 200
"""How much of a long entry, which the product shortens for the model, it is known by."""

Ranker = Callable[[Memory], Iterable[Iterable[int]]]
"""The first ten entries for each question."""


def provide(locations: Locations) -> None:
    for package in SOURCE, *BM25:
        package.ensure(locations.peers)
    provide_model(locations)


def misses(product: Workstead, model: Model) -> Sample:
    return _once(product, model)


@cache
def _once(product: Workstead, model: Model) -> Sample:
    """Every run would give the same."""
    sets = memories(product.peers)
    product.command("memory", "select", "off")
    with serving(product) as client:
        rank, labels = _add(client, sets)
        sample = {
            Figure.BM25_MISSES: _count("BM25", sets, lambda memory: _bm25(product.peers, memory)),
            Figure.UNCUED_MISSES: _count("words, selection off", sets, rank),
        }
        client.send("/api/v1/embeddings", {"model": LOCAL_MODEL}, method="PUT")
        while (state := json.loads(client.send("/api/v1/embeddings")))["embedded"] < state["entries"]:
            if state["problem"]:
                raise InvalidRunError(state["problem"])
            sleep(1)
        sample[Figure.UNCUED_HYBRID_MISSES] = _count(f"{LOCAL_MODEL}, selection off", sets, rank)

        _have_cues_written(product, model, labels)
        sample[Figure.HYBRID_MISSES] = _count(LOCAL_MODEL, sets, rank)
        require_no_problem(product)
        product.command("embeddings", "off")
        sample[Figure.MISSES] = _count("words", sets, rank)
    return sample


def _have_cues_written(product: Workstead, model: Model, labels: dict[str, list[str]]) -> None:
    """The product asks for them, and the scripted model answers with the model-labelled ones."""
    by_start = {text[:START]: its for text, its in labels.items()}

    def answer(question: str) -> str:
        asked = [json.loads(line) for line in question.splitlines()[1:-1]]
        found = [labels.get(it["text"]) or by_start.get(it["text"][:START], []) for it in asked]
        return json.dumps(
            [{"number": it["number"], "cues": its} for it, its in zip(asked, found, strict=True)]
        )

    before, model.housekeeping = model.housekeeping, answer
    product.command("memory", "select", "on")
    with closing(sqlite3.connect(product.data / "workstead.db")) as database:
        while database.execute("SELECT 1 FROM later_cues WHERE cues IS NULL").fetchone():
            sleep(1)
    model.housekeeping = before


def _count(name: str, sets: list[Memory], rank: Ranker) -> float:
    total = 0
    for memory in sets:
        pairs = zip(memory.questions, rank(memory), strict=True)
        missed = sum(answers.isdisjoint(found) for (_, answers), found in pairs)
        sizes = f"{len(memory.questions)} questions, {len(memory.entries)} entries"
        print(f"  {name} misses {missed} in {memory.name} ({sizes})", file=sys.stderr)
        total += missed
    return total


def _add(client: Client, sets: list[Memory]) -> tuple[Ranker, dict[str, list[str]]]:
    """Makes a project of each set, with bare entries. Also gives the cues for each text as it was stored."""
    projects, places, labels = {}, {}, {}
    for memory in sets:
        project = projects[memory.name] = client.field("id", "/api/v1/projects", {"name": memory.name})
        for place, text in enumerate(memory.entries):
            entry = json.loads(client.send(f"/api/v1/projects/{project}/memory", {"text": text}))
            places[entry["id"]], labels[entry["text"]] = place, cues(text)

    def rank(memory: Memory) -> Iterable[Iterable[int]]:
        found = (recall(client, projects[memory.name], question) for question, _ in memory.questions)
        return ([places[entry] for entry in entries] for entries in found)

    return rank, labels


def _bm25(peers: Path, memory: Memory) -> list[list[int]]:
    command = peers / "bm25/bin/python", "-P", Path(__file__).with_name("bm25.py")
    task = json.dumps([memory.entries, [question for question, _ in memory.questions]])
    return list(json.loads(subprocess.check_output(command, input=task, text=True)))
