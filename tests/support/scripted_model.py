"""Plays the model for a real agent: `scripted_model.py PORT LOG CALLS AGENT...`.

CALLS is a JSON list of tool names with their inputs. It asks for each, then says that it is done.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def anthropic(id, tool=None, given=None):
    if tool:
        block = {"type": "tool_use", "id": id, "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "role": "assistant", "model": "mock", "content": []}
    ending = {"stop_reason": "tool_use" if tool else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"type": "message", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(id, tool=None, given=None):
    if tool:
        namespace, _, name = tool.rpartition(".")
        item = {"type": "function_call", "name": name, "arguments": json.dumps(given)}
        item |= {"call_id": id} | ({"namespace": namespace} if namespace else {})
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id}},
    ]


def chat(id, tool=None, given=None):
    function = {"name": tool, "arguments": json.dumps(given)}
    call = {"index": 0, "id": id, "type": "function", "function": function}
    delta = {"role": "assistant"} | ({"tool_calls": [call]} if tool else {"content": "Done."})
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    chunk = {"id": id, "object": "chat.completion.chunk", "created": 1, "model": "mock"}
    return [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        chunk | {"choices": [ending], "usage": usage},
    ]


def google(id, tool=None, given=None):
    part = {"functionCall": {"name": tool, "args": given}} if tool else {"text": "Done."}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


DIALECTS = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    "/v1/chat/completions": chat,
    "/v1beta/": google,
}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        with open(log, "ab") as file:
            file.write(request + b"\n")
        dialect = next(DIALECTS[start] for start in DIALECTS if self.path.startswith(start))
        # A request with no tools asks for something else, such as the session's title.
        call = calls.pop(0) if calls and json.loads(request).get("tools") else ()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(f"call_{len(calls)}", *call):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if dialect is chat:
            self.wfile.write(b"data: [DONE]\n\n")


if __name__ == "__main__":
    port, log, script, *agent = sys.argv[1:]
    calls = json.loads(script)
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(agent).returncode)
