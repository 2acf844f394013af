"""`ud-research serve`: UDPipe's REST interface, and a page to paste text into."""

import gc
import ipaddress
import os
import socket
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from ud_research.cli.arguments import add_shared, positive
from ud_research.errors import InputError
from ud_research.extras import needing_extra
from ud_research.files import display_name
from ud_research.loading import load_parser


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "models", nargs="+", metavar="[NAME=]MODEL", help="a run folder or a hub name; the first is the default"
    )
    command.add_argument("--host", default="127.0.0.1", help="by default only this computer; 0.0.0.0 is for everyone")
    command.add_argument("--port", type=_port, default=8001, help="by default 8001; 0 takes any that is free")
    command.add_argument("--max-request-size", type=positive, default=1024, metavar="KB", help="by default 1024")
    command.add_argument(
        "--allow-origin", action="append", default=[], metavar="URL", help="a web site whose pages may use the server"
    )
    command.add_argument("--threads", type=positive, metavar="N", help="for each model; by default up to 4")
    add_shared(command, "device")


def main(arguments: Namespace) -> None:
    with needing_extra("serve"):
        import uvicorn

        from ud_research.serving.app import create_app

    models: dict[str, str] = {}
    for name, model in map(_named, arguments.models):
        if name in models:
            raise InputError(f"{models[name]} and {model} would both be called {name}. Name them: NAME=MODEL")
        models[name] = model
    with _listening(arguments.host, arguments.port) as listener:
        parsers = {name: load_parser(model, arguments.device, arguments.threads) for name, model in models.items()}
        address, port = listener.getsockname()[:2]
        host = f"[{address}]" if ":" in address else address
        # A web site could otherwise reach a loopback server by pointing its own name at it.
        hosts = [host, arguments.host, "localhost"] if ipaddress.ip_address(address).is_loopback else ["*"]
        origins = [origin.rstrip("/") for origin in arguments.allow_origin]
        max_size = 1024 * arguments.max_request_size
        app = create_app(parsers, max_size, hosts, origins)
        gc.freeze()  # or every collection would search the models' vocabularies and all modules again
        print(f"Serving {', '.join(parsers)} at http://{host}:{port}", flush=True)
        config = uvicorn.Config(
            app,
            log_level="warning",  # an access log would hold the text of every GET request
            http="h11",  # the other reader puts no limit on a request's head
            h11_max_incomplete_event_size=2 * max_size + 65536,
        )
        uvicorn.Server(config).run([listener])


def _named(argument: str) -> tuple[str, str]:
    """A model is called after its run folder or its repository."""
    name, _, model = argument.partition("=")
    if name and model and not os.path.exists(argument):
        return name, model
    path = Path(os.path.abspath(argument))
    return display_name(path.parent.name if path.name == "model" else path.name), argument


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Pass another --port or --host.") from error


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(f"{text} is not a port: give a number from 0 to 65535")
    return int(text)
