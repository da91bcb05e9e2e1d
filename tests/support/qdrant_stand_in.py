"""A loopback HTTP server that answers like Qdrant, over qdrant-client's local engine.

It is as strict as a real server where the local engine is lax: requests must fit Qdrant's models
(and its OpenAPI file, when REMQ_TEST_DATA holds one), a filter needs a payload index, a write
needs `wait`, a body has a size cap, and creating a collection twice is a conflict.

    python -m tests.support.qdrant_stand_in --port 6333
"""

import argparse
import json
import os
import re
import threading
import warnings
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import jsonschema
from pydantic import ValidationError
from pydantic_core import to_json
from qdrant_client import models
from qdrant_client.local.qdrant_local import QdrantLocal

# (method, the path after /collections/NAME): (handler, the body's model, whether it writes points)
ROUTES = {
    ("PUT", ""): ("_create", models.CreateCollection, False),
    ("DELETE", ""): ("_drop", None, False),
    ("PUT", "/index"): ("_index_field", models.CreateFieldIndex, False),
    ("PUT", "/points"): ("_upsert", models.PointsList, True),
    ("POST", "/points"): ("_retrieve", models.PointRequest, False),
    ("POST", "/points/delete"): ("_delete", models.PointIdsList, True),
    ("POST", "/points/count"): ("_count", models.CountRequest, False),
    ("POST", "/points/query/batch"): ("_query", models.QueryRequestBatch, False),
}


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


class QdrantStandIn:
    """Any number of threads and processes may call `url`. Set an attribute to cause a fault."""

    def __init__(self, port=0, api_key=None):
        self.down = False
        """Hang up on every request."""
        self.reject_writes = 0
        """Answer this many writes of points with `reject_status`. True means all of them."""
        self.reject_status = 500
        self.max_body_bytes = 32 * 1024 * 1024
        self.api_key = api_key
        self.version = "1.19.1"
        self.connections = 0
        self.engine = QdrantLocal(":memory:")
        self._indexed = {}
        self._sizes = {}
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.down = True
        self._server.shutdown()
        self._server.server_close()

    def answer(self, method, target, api_key, body):
        url = urlsplit(target)
        if url.path == "/":
            if self.version is None:
                raise Refusal(404, "No such route")
            return {"title": "qdrant - vector search engine", "version": self.version}
        if url.path in ("/healthz", "/livez", "/readyz"):
            return True
        if self.api_key and api_key != self.api_key:
            raise Refusal(401, "Invalid api-key")
        if len(body) > self.max_body_bytes:
            raise Refusal(400, f"JSON payload ({len(body)} bytes) is larger than allowed")
        path = re.fullmatch(r"/collections/([^/]+)(.*)", url.path)
        if not path or (method, path[2]) not in ROUTES:
            raise Refusal(404, "No such route")
        name = path[1]
        handler, model, writes_points = ROUTES[method, path[2]]
        request = _validated(model, body) if model else None
        if (writes_points or path[2] == "/index") and parse_qs(url.query).get("wait") != ["true"]:
            raise Refusal(400, "Without `wait`, a real server answers before it has written")
        with self._lock:
            if path[2] and name not in self._indexed:
                raise Refusal(404, f"Not found: Collection `{name}` doesn't exist!")
            if writes_points and self.reject_writes:
                if self.reject_writes is not True:
                    self.reject_writes -= 1
                raise Refusal(self.reject_status, "Told to reject this write")
            for field in _filtered_fields(json.loads(body or "{}")):
                if field not in self._indexed[name]:
                    raise Refusal(400, f'Index required but not found for "{field}"')
            return getattr(self, handler)(name, request)

    def _create(self, name, request):
        if name in self._indexed:
            raise Refusal(409, f"Wrong input: Collection `{name}` already exists!")
        self.engine.create_collection(
            name, vectors_config=request.vectors, sparse_vectors_config=request.sparse_vectors
        )
        self._indexed[name] = set()
        self._sizes[name] = {vector: params.size for vector, params in request.vectors.items()}
        return True

    def _drop(self, name, _):
        return self._indexed.pop(name, None) is not None and self.engine.delete_collection(name)

    def _index_field(self, name, request):
        self._indexed[name].add(request.field_name)
        return models.UpdateResult(operation_id=0, status=models.UpdateStatus.COMPLETED)

    def _upsert(self, name, request):
        if not request.points:
            raise Refusal(400, "Empty update request")
        for point in request.points:
            for using, vector in point.vector.items():
                self._check_size(name, using, vector)
        return self.engine.upsert(name, request.points)

    def _delete(self, name, request):
        return self.engine.delete(name, request)

    def _retrieve(self, name, request):
        return self.engine.retrieve(name, request.ids, request.with_payload, request.with_vector)

    def _count(self, name, request):
        return self.engine.count(name, request.filter)

    def _query(self, name, request):
        for search in request.searches:
            self._check_size(name, search.using, search.query.nearest)
        return self.engine.query_batch_points(name, request.searches)

    def _check_size(self, name, using, vector):
        size = self._sizes[name].get(using)
        if size and len(vector) != size:
            raise Refusal(400, f"Vector dimension error: expected dim: {size}, got {len(vector)}")


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.stand_in.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def _serve(self):
        stand_in = self.server.stand_in
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if stand_in.down:
            self.close_connection = True
            return
        try:
            result = stand_in.answer(self.command, self.path, self.headers.get("api-key"), body)
            status, answer = 200, {"result": result, "status": "ok", "time": 0}
            answer = result if self.path == "/" else answer
        except Refusal as refusal:
            status, answer = refusal.status, {"status": {"error": str(refusal)}, "time": 0}
        content = to_json(answer)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = do_DELETE = _serve

    def log_message(self, *_):
        pass


def _validated(model, body):
    try:
        request = model.model_validate_json(body)
        if spec := _spec():
            schema = {"$ref": f"#/components/schemas/{model.__name__}", **spec}
            jsonschema.Draft7Validator(schema).validate(_shortened(json.loads(body)))
    except (ValidationError, jsonschema.ValidationError) as error:
        raise Refusal(400, f"Format error in JSON body: {str(error)[:200]}") from error
    return request


@cache
def _spec():
    folder = os.environ.get("REMQ_TEST_DATA")
    if not folder or not (path := Path(folder) / "qdrant-openapi.json").exists():
        return None
    return {"components": json.loads(path.read_text(), object_hook=_strict)["components"]}


def _strict(schema):
    """As published, the spec accepts anything wherever it allows null, and any extra key."""
    if schema == {"nullable": True}:
        return {"type": "null"}
    if schema.get("type") == "object" and "properties" in schema:
        schema.setdefault("additionalProperties", False)
    if schema.get("nullable") is True and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    return schema


def _shortened(value):
    """jsonschema takes seconds over a batch of vectors, whose items the models have checked."""
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    return [_shortened(item) for item in value[:4]] if isinstance(value, list) else value


def _filtered_fields(value):
    if isinstance(value, dict):
        if "key" in value:
            yield value["key"]
        elif "is_empty" in value or "is_null" in value:
            yield (value.get("is_empty") or value["is_null"])["key"]
        for key, item in value.items():
            if key not in ("points", "query"):
                yield from _filtered_fields(item)
    elif isinstance(value, list):
        for item in value:
            yield from _filtered_fields(item)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A stand-in for a Qdrant server, for tests.")
    parser.add_argument("--port", type=int, default=0)
    warnings.filterwarnings("ignore", "Local mode")
    with QdrantStandIn(parser.parse_args().port) as running, suppress(KeyboardInterrupt):
        print(running.url, flush=True)
        threading.Event().wait()
