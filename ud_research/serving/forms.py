"""A request's parameters, from its URL and its body.

Starlette's own reader would take `curl --data 'data=Děti'` for Latin-1, and accept text that is not UTF-8.
"""

import asyncio
from contextlib import suppress
from email.parser import BytesParser
from typing import cast
from urllib.parse import parse_qsl

from fastapi import Request
from fastapi.responses import PlainTextResponse
from starlette.types import Receive, Scope, Send

from ud_research.errors import InputError

_URL_ENCODED, _MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_LINGER = 5  # seconds


class TooLargeError(InputError):
    """A request is past the server's limit."""


class EarlyRefusal(PlainTextResponse):
    """Sent at once. The rest of the body is then thrown away, or its sender would only see a broken connection."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": True})
        with suppress(TimeoutError):
            async with asyncio.timeout(_LINGER):
                while (await receive()).get("more_body"):
                    pass
        await send({"type": "http.response.body"})


async def read_parameters(request: Request, max_size: int) -> dict[str, str]:
    body = await _body(request, max_size)
    content_type = request.headers.get("content-type", _URL_ENCODED)
    try:
        parameters = _url_encoded(request.scope["query_string"])
        if content_type.lower().startswith(_MULTIPART):
            return parameters | _multipart(content_type, body)
        if content_type.lower().startswith(_URL_ENCODED) or not body:
            return parameters | _url_encoded(body)
    except UnicodeDecodeError as error:
        raise InputError("The request is not in UTF-8.") from error
    raise InputError(f"Unsupported Content-Type {content_type!r}: send {_URL_ENCODED} or {_MULTIPART}.")


async def _body(request: Request, max_size: int) -> bytes:
    def check(size: int) -> None:
        if size + len(request.scope["query_string"]) > max_size:
            raise TooLargeError(
                f"The request is larger than this server's limit of {max_size // 1024:,} kB. "
                "Send the text in parts, or start the server with a higher --max-request-size."
            )

    check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():  # a chunked body states no length
        body += chunk
        check(len(body))
    return bytes(body)


def _url_encoded(encoded: bytes) -> dict[str, str]:
    return dict(parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict"))


def _multipart(content_type: str, body: bytes) -> dict[str, str]:
    message = BytesParser().parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    parts = list(message.walk())[1:]
    if message.defects or any(part.is_multipart() for part in parts):
        raise InputError(f"The {_MULTIPART} body is malformed or cut short.")
    return {
        str(part.get_param("name", header="content-disposition")): cast(bytes, part.get_payload(decode=True)).decode()
        for part in parts
    }
