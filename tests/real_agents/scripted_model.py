"""A model on loopback that speaks the three makers' APIs, and runs the commands it is given."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


class ScriptedModel(ThreadingHTTPServer):
    """Answers each request of the agent's loop with the next of `commands`, then with "Done."."""

    def __init__(self, commands):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commands, self.requests = list(commands), []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def next_command(self, request):
        if not request.get("tools"):  # a side request, such as for the session's title
            return None
        self.requests.append(json.dumps(request, ensure_ascii=False))
        return self.commands.pop(0) if self.commands else None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        streams = {"/messages": _messages, "/responses": _responses, "GenerateContent": _gemini}
        stream = next((its for end, its in streams.items() if path.endswith(end)), None)
        if stream is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in stream(self.server.next_command(request)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def _messages(command):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    if command:
        name, arguments = ("Bash", {"command": command}) if isinstance(command, str) else command
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    end = {"stop_reason": "tool_use" if command else "end_turn"}
    yield {"type": "message_start", "message": {**message, "model": "scripted", "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": end, "usage": usage}
    yield {"type": "message_stop"}


def _responses(command):
    if command:
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
        item = {"type": "function_call", "call_id": f"call_{uuid4().hex}", **call}
    else:
        text = {"type": "output_text", "text": "Done."}
        item = {"type": "message", "role": "assistant", "content": [text]}
    response = {"id": f"resp_{uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def _gemini(command):
    call = {"name": "run_shell_command", "args": {"command": command}}
    part = {"functionCall": call} if command else {"text": "Done."}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
