"""As much of the Hugging Face hub as uploading and downloading need, on loopback.

`python tests/stand_in_hub.py PORT` serves one for trying things by hand, with HF_ENDPOINT and HF_TOKEN.
"""

import base64
import hashlib
import json
import socket
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import parse_qs

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response

TOKEN = "hf_stand_in_token"


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {".gitattributes": b"*.onnx filter=lfs\n"}})

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]


@contextmanager
def serving(app, port=0):
    """The URL of an ASGI application that runs in a thread."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def hub_app(repositories):
    app = FastAPI()

    @app.middleware("http")
    async def datasets_as_models(request, call_next):
        path = request.scope["path"]
        request.scope["path"] = path.replace("/api/datasets/", "/api/models/").removeprefix("/datasets")
        return await call_next(request)

    def refuse(status, code):
        raise HTTPException(status, code, {"X-Error-Code": code})

    def is_owner(request):
        return request.headers.get("authorization") == f"Bearer {TOKEN}"

    def found(request, revision="main"):
        repository = repositories.get("{user}/{name}".format(**request.path_params))
        if not repository or ((repository.private or request.method in ("POST", "PUT")) and not is_owner(request)):
            refuse(401, "RepoNotFound")
        commit = repository.head if revision == "main" else revision
        if commit not in repository.commits:
            refuse(404, "RevisionNotFound")
        return repository, commit

    @app.post("/api/repos/create")
    def create(request: Request, body: dict):
        name = f"{body['organization']}/{body['name']}"
        if not is_owner(request):
            refuse(401, "Unauthorized")
        status = 409 if name in repositories else 200
        repositories.setdefault(name, Repository(body.get("private") or body.get("visibility") == "private"))
        return Response(json.dumps({"url": f"{request.base_url}{name}"}), status)

    @app.post("/api/validate-yaml")
    def validate():
        return {}

    @app.put("/api/models/{user}/{name}/settings")
    def settings(request: Request, body: dict):
        found(request)[0].private = body.get("private") or body.get("visibility") == "private"

    @app.get("/api/models/{user}/{name}")
    @app.get("/api/models/{user}/{name}/revision/{revision}")
    def info(request: Request, user: str, name: str, revision: str = "main"):
        repository, commit = found(request, revision)
        siblings = [{"rfilename": path} for path in repository.commits[commit]]
        return {"id": f"{user}/{name}", "sha": commit, "private": repository.private, "siblings": siblings}

    @app.get("/api/models/{user}/{name}/tree/{revision}")
    def tree(request: Request, revision: str):
        repository, commit = found(request, revision)
        return [
            {"type": "file", "path": path, "size": len(content), "oid": _hash(content)}
            for path, content in repository.commits[commit].items()
        ]

    @app.get("/api/models/{user}/{name}/tree/{revision}/{folder:path}")
    def no_folder():
        refuse(404, "EntryNotFound")

    @app.post("/api/models/{user}/{name}/paths-info/{revision}")
    async def paths_info(request: Request, revision: str):
        asked = parse_qs((await request.body()).decode())["paths"]
        return [entry for entry in tree(request, revision) if entry["path"] in asked]

    @app.post("/api/models/{user}/{name}/preupload/main")
    def preupload(body: dict):
        return {"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in body["files"]]}

    @app.post("/api/models/{user}/{name}/commit/main")
    async def commit(request: Request, user: str, name: str):
        repository, parent = found(request)
        body, files = await request.body(), dict(repository.files)
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        repository.commits[_hash(parent.encode() + body)] = files
        return {"commitUrl": f"{request.base_url}{user}/{name}/commit/{repository.head}", "commitOid": repository.head}

    @app.api_route("/{user}/{name}/resolve/{revision}/{path:path}", methods=["GET", "HEAD"])
    def resolve(request: Request, revision: str, path: str):
        repository, commit = found(request, revision)
        if (content := repository.commits[commit].get(path)) is None:
            refuse(404, "EntryNotFound")
        return Response(content, headers={"X-Repo-Commit": commit, "ETag": f'"{_hash(content)}"'})

    return app


def _hash(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


if __name__ == "__main__":
    uvicorn.run(hub_app({}), host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
