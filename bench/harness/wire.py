"""A model's replies as server-sent events, in OpenAI's two formats."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

Json = Mapping[str, object]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Json


@dataclass(frozen=True)
class Wire:
    """Each item of a reply goes out in a write of its own. A tool call is a single write."""

    call: Callable[[str, Call], bytes]
    text: Callable[[Sequence[str]], list[bytes]]


def _chat_event(delta: Json, finish: str | None = None) -> bytes:
    event: dict[str, object] = {
        "id": "chatcmpl-mock",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "mock",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
    }
    if finish:
        event["usage"] = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return f"data: {json.dumps(event)}\n\n".encode() + (b"data: [DONE]\n\n" if finish else b"")


def _chat_call(call_id: str, call: Call) -> bytes:
    function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
    calls = [{"index": 0, "id": call_id, "type": "function", "function": function}]
    return _chat_event({"role": "assistant", "tool_calls": calls}) + _chat_event({}, "tool_calls")


def _chat_text(pieces: Sequence[str]) -> list[bytes]:
    return [
        _chat_event({"role": "assistant", "content": ""}),
        *(_chat_event({"content": piece}) for piece in pieces),
        _chat_event({}, "stop"),
    ]


def _responses_event(name: str, **fields: object) -> bytes:
    kind = f"response.{name}"
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _response(progress: Sequence[bytes], item: Json) -> list[bytes]:
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        _responses_event("created", response={"id": "resp_mock"}),
        *progress,
        _responses_event("output_item.done", output_index=0, item=item),
        _responses_event("completed", response={"id": "resp_mock", "usage": usage}),
    ]


def _responses_call(call_id: str, call: Call) -> bytes:
    arguments = json.dumps(call.arguments)
    item = {"type": "function_call", "call_id": call_id, "name": call.tool, "arguments": arguments}
    return b"".join(_response([], item))


def _responses_text(pieces: Sequence[str]) -> list[bytes]:
    message = {"type": "message", "id": "msg_mock", "role": "assistant"}
    place = {"item_id": "msg_mock", "output_index": 0, "content_index": 0}
    progress = [
        _responses_event("output_item.added", output_index=0, item={**message, "content": []}),
        *(_responses_event("output_text.delta", **place, delta=piece) for piece in pieces),
    ]
    return _response(progress, {**message, "content": [{"type": "output_text", "text": "".join(pieces)}]})


WIRES = {
    "/v1/chat/completions": Wire(_chat_call, _chat_text),
    "/v1/responses": Wire(_responses_call, _responses_text),
}
