"""The project's targets for speed and size, each a ratio within one invocation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .figures import Figure
from .measure import Result
from .products import PEERS, Codex, Llms, Opencode, Pi, Product, Workstead, WorksteadShell


@dataclass(frozen=True)
class Baseline:
    """The lowest figure among `products`."""

    label: str
    products: Sequence[type[Product]]
    figure: Figure | None = None
    """Set where the baseline is another figure than ours."""


@dataclass(frozen=True)
class Target:
    label: str
    figure: Figure
    baseline: Baseline
    limit: float
    """The most that ours may be, as a multiple of the baseline."""
    product: type[Product] = Workstead
    is_floor: bool = False
    """The limit is instead the least that ours may be."""


FASTEST = Baseline("fastest peer", PEERS)
FASTEST_WITH_FILE_TOOLS = Baseline("fastest peer", [Pi, Llms, Opencode])
SMALLEST = Baseline("smallest peer", PEERS)
SANDBOXED_CODEX = Baseline("Codex with its sandbox", [Codex])
LLMS = Baseline("llms.py", [Llms])
BARE_CLIENT = Baseline("bare client", [Workstead], Figure.BARE_STEP_MS)
RIPGREP = Baseline("ripgrep", [Workstead], Figure.RIPGREP_MS)
RIPGREP_FILES = Baseline("ripgrep", [Workstead], Figure.RIPGREP_FILES_MS)
SMALL_SEARCH = Baseline("100,000 messages", [Workstead], Figure.SMALL_SEARCH_MS)
SMALL_DRIVE_READ = Baseline("1,000 files", [Workstead], Figure.SMALL_DRIVE_READ_MS)
SMALL_DRIVE_WRITE = Baseline("1,000 files", [Workstead], Figure.SMALL_DRIVE_WRITE_MS)
SMALL_DRIVE_LS = Baseline("1,000 files", [Workstead], Figure.SMALL_DRIVE_LS_MS)
DRIVE_RIPGREP = Baseline("ripgrep", [Workstead], Figure.DRIVE_RIPGREP_MS)
SMALL_RECALL = Baseline("10,000 entries", [Workstead], Figure.SMALL_RECALL_MS)
SMALL_COMMON_RECALL = Baseline("10,000 entries", [Workstead], Figure.SMALL_COMMON_RECALL_MS)
SMALL_LONG_RECALL = Baseline("10,000 entries", [Workstead], Figure.SMALL_LONG_RECALL_MS)
SMALL_HYBRID_RECALL = Baseline("10,000 entries", [Workstead], Figure.SMALL_HYBRID_RECALL_MS)
BM25 = Baseline("BM25 with stemming", [Workstead], Figure.BM25_MISSES)
FILE_TOOL_STEP = Baseline("a file-tool step", [Workstead], Figure.WORKFLOW_STEP_MS)
SHORT_CHAT = Baseline("10 messages", [Workstead], Figure.SHORT_CHAT_MS)
ONE_CORE = Baseline("one core", [Workstead], Figure.IDLE_SCHEDULES_WALL_MS)
WORKTREE = Baseline("git worktree add", [Workstead], Figure.WORKTREE_MS)
SHADOW_GIT = Baseline("git add and write-tree", [Workstead], Figure.GIT_CHECKPOINT_MS)
MODEL_ALONE = Baseline("the model's time", [Workstead], Figure.CROWD_MODEL_MS)
ONE_WORKER = Baseline("one worker", [Workstead], Figure.ONE_WORKER_RATE)

TARGETS = [
    Target("One-shot task, start to exit (ms)", Figure.WALL_MS, FASTEST, 1 / 10),
    Target("Overhead per file-tool step (ms)", Figure.STEP_MS, FASTEST_WITH_FILE_TOOLS, 1 / 5),
    Target("Overhead per sandboxed command (ms)", Figure.STEP_MS, SANDBOXED_CODEX, 1 / 10, WorksteadShell),
    Target("Server, start to first answer (ms)", Figure.READY_MS, FASTEST, 1 / 10),
    Target("50 chats at once (ms)", Figure.BURST_MS, FASTEST, 1 / 8),
    Target("Memory, one-shot (MiB)", Figure.RSS_MIB, SMALLEST, 1 / 2),
    Target("Memory, idle (MiB)", Figure.IDLE_RSS_MIB, SMALLEST, 1 / 2),
    Target("Memory, 50 chats (MiB)", Figure.BURST_RSS_MIB, SMALLEST, 1 / 2),
    Target("First request (bytes)", Figure.REQUEST_BYTES, LLMS, 1 / 2),
    Target("Overhead per step at step 500 (ms)", Figure.LATE_STEP_MS, BARE_CLIENT, 2),
    Target("Checkpoint of 50,000 files (ms)", Figure.CHECKPOINT_MS, SHADOW_GIT, 1 / 2),
    Target("A private copy of 50,000 files (ms)", Figure.COPY_MS, WORKTREE, 1 / 2),
    Target("grep in 50,000 files (ms)", Figure.GREP_MS, RIPGREP, 1.2),
    Target("find in 50,000 files (ms)", Figure.FIND_MS, RIPGREP_FILES, 1.2),
    Target("Search in a million messages (ms)", Figure.SEARCH_MS, SMALL_SEARCH, 2),
    Target("Opening a chat of 10,000 messages (ms)", Figure.LONG_CHAT_MS, SHORT_CHAT, 1.5),
    Target("read on a drive of 100,000 files (ms)", Figure.DRIVE_READ_MS, SMALL_DRIVE_READ, 2),
    Target("write on a drive of 100,000 files (ms)", Figure.DRIVE_WRITE_MS, SMALL_DRIVE_WRITE, 2),
    Target("ls on a drive of 100,000 files (ms)", Figure.DRIVE_LS_MS, SMALL_DRIVE_LS, 2),
    Target("grep on a drive of 100,000 files (ms)", Figure.DRIVE_GREP_MS, DRIVE_RIPGREP, 2),
    Target("Recall among 100,000 entries (ms)", Figure.RECALL_MS, SMALL_RECALL, 2),
    Target(
        "Recall among 100,000 entries, common words (ms)", Figure.COMMON_RECALL_MS, SMALL_COMMON_RECALL, 2
    ),
    Target("Recall among 100,000 entries, long message (ms)", Figure.LONG_RECALL_MS, SMALL_LONG_RECALL, 2),
    Target("Recall among 100,000 entries, local model (ms)", Figure.HYBRID_RECALL_MS, SMALL_HYBRID_RECALL, 2),
    Target("10,000 idle schedules, processor time (ms)", Figure.IDLE_SCHEDULES_CPU_MS, ONE_CORE, 1 / 100),
    Target("Hand-over from one step to the next (ms)", Figure.HANDOVER_MS, FILE_TOOL_STEP, 3),
    Target("Questions missed, no embeddings", Figure.MISSES, BM25, 4 / 5),
    Target("Questions missed, local model", Figure.HYBRID_MISSES, BM25, 1 / 2),
    Target("Questions missed, no embeddings, selection off", Figure.UNCUED_MISSES, BM25, 4 / 5),
    Target("Questions missed, local model, selection off", Figure.UNCUED_HYBRID_MISSES, BM25, 1 / 2),
    Target("1,000 runs at once (ms)", Figure.CROWD_MS, MODEL_ALONE, 1.15),
    Target("Runs a minute on three workers", Figure.THREE_WORKERS_RATE, ONE_WORKER, 2.7, is_floor=True),
    *(
        Target(large.value, large, Baseline("a small install", [Workstead], small), 2)
        for large, small in [
            (Figure.LARGE_READY_MS, Figure.SMALL_READY_MS),
            (Figure.LARGE_IDLE_MIB, Figure.SMALL_IDLE_MIB),
            (Figure.LARGE_LIST_MS, Figure.SMALL_LIST_MS),
            (Figure.LARGE_COMMAND_MS, Figure.SMALL_COMMAND_MS),
            (Figure.LARGE_SCREEN_MS, Figure.SMALL_SCREEN_MS),
        ]
    ),
]


@dataclass(frozen=True)
class Verdict:
    target: Target
    ours: float | None
    theirs: float | None
    peer: str | None
    """Which one, where the baseline is a choice among several."""

    @property
    def ratio(self) -> float | None:
        return None if self.ours is None or self.theirs is None else self.ours / self.theirs

    @property
    def met(self) -> bool | None:
        if self.ratio is None:
            return None
        return self.ratio >= self.target.limit if self.target.is_floor else self.ratio <= self.target.limit


def judge(target: Target, results: Mapping[str, Result]) -> Verdict:
    def median(product: type[Product], figure: Figure) -> float | None:
        return results[product.name].median(figure) if product.name in results else None

    baseline = target.baseline
    measured = [
        (value, product.name)
        for product in baseline.products
        if (value := median(product, baseline.figure or target.figure)) is not None
    ]
    theirs, peer = min(measured) if measured else (None, None)
    ours = median(target.product, target.figure)
    return Verdict(target, ours, theirs, peer if len(baseline.products) > 1 else None)
