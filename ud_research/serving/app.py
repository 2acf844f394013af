"""The routes: `/models` and `/process` as in UDPipe, and the page at `/`."""

from collections.abc import Mapping, Sequence

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ud_research.errors import InputError
from ud_research.inference.document import Document
from ud_research.inference.parser import Parser
from ud_research.serving.forms import EarlyRefusal, TooLargeError, read_parameters
from ud_research.serving.page import page
from ud_research.serving.udpipe import Job
from ud_research.serving.worker import Worker


def create_app(parsers: Mapping[str, Parser], max_size: int, hosts: Sequence[str], origins: Sequence[str]) -> FastAPI:
    """The first parser is the default, and each style of one is listed as NAME-STYLE. `max_size` is in bytes.

    Requests must name one of `hosts`, and only the pages of `origins` may read the answers.
    """
    styled = {f"{name}-{style}": own.in_style(style) for name, own in parsers.items() for style in own.styles}
    workers = {name: Worker(parser) for name, parser in {**parsers, **styled, **parsers}.items()}

    def chosen(parameters: Mapping[str, str]) -> str:
        """As in UDPipe, the first words of a name are enough."""
        asked = parameters.get("model", "")
        fitting = (name for name in workers if not asked or name.startswith((asked + "-", asked + "_", asked + "@")))
        if (name := asked if asked in workers else next(fitting, None)) is None:
            raise InputError(f"The model {asked!r} does not exist: choose from {', '.join(workers)}.")
        return name

    async def models(request: Request) -> Response:
        listed = dict.fromkeys(workers, ("tokenizer", "tagger", "parser"))
        return JSONResponse({"models": listed, "default_model": chosen({})})

    async def process(request: Request) -> Response:
        parameters = await read_parameters(request, max_size)
        name, job = chosen(parameters), Job.from_parameters(parameters)
        return JSONResponse({"model": name, "acknowledgements": [], "result": await workers[name](job)})

    async def home(request: Request) -> Response:
        form = await read_parameters(request, max_size)
        if "data" not in form:
            return page(workers, form)
        try:
            job = Job.from_parameters({"tokenizer": "", "tagger": "", "parser": ""} | form)
            worker = workers[chosen(form)]
            if "save" in form:
                saved = {"Content-Disposition": 'attachment; filename="parsed.conllu"'}
                return Response(await worker(job), headers=saved, media_type="application/octet-stream")
            return page(workers, form, await worker(job, lambda sentences: Document(list(sentences))._repr_html_()))
        except InputError as error:
            return page(workers, form, error=str(error))

    app = FastAPI(openapi_url=None)  # or its documentation pages would load scripts from elsewhere
    for path, endpoint in {"/process": process, "/models": models, "/": home}.items():
        app.add_route(path, endpoint, ["GET", "POST"])
    for kind in (InputError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"])
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts)
    return app


async def _refusal(request: Request, error: Exception) -> Response:
    """Plain text, which UDPipe's clients print."""
    headers = {"X-Content-Type-Options": "nosniff"}
    if isinstance(error, HTTPException):
        cause = f"{error.detail}: this server takes GET and POST at /, /models and /process.\n"
        return PlainTextResponse(cause, error.status_code, headers | dict(error.headers or {}))
    if isinstance(error, TooLargeError):
        return EarlyRefusal(f"{error}\n", 413, headers)
    return PlainTextResponse(f"{error}\n", 400, headers)
