"""Plays the model for a real agent: `scripted_model.py PORT LOG COMMANDS AGENT...`.

It asks for each shell command of the JSON list COMMANDS, then says that it is done.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def anthropic(command, id):
    if command:
        block = {"type": "tool_use", "id": id, "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{id}", "role": "assistant", "model": "mock", "content": []}
    ending = {"stop_reason": "tool_use" if command else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"type": "message", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(command, id):
    if command:
        arguments = json.dumps({"cmd": command})
        item = {"type": "function_call", "name": "exec_command", "arguments": arguments}
        item["call_id"] = id
    else:
        content = [{"type": "output_text", "text": "Done."}]
        item = {"type": "message", "role": "assistant", "content": content}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id}},
    ]


def google(command, id):
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": "Done."}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


DIALECTS = {"/v1/messages": anthropic, "/v1/responses": openai, "/v1beta/": google}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        with open(log, "ab") as file:
            file.write(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = next(DIALECTS[start] for start in DIALECTS if self.path.startswith(start))
        id = f"call_{len(commands)}"
        events = dialect(commands.pop(0) if commands else None, id)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())


if __name__ == "__main__":
    port, log, script, *agent = sys.argv[1:]
    commands = json.loads(script)
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(agent).returncode)
