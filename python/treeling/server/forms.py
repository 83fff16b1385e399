"""This module reads a request's parameters as bytes, so that text in no UTF can be refused."""

from io import BytesIO
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from python_multipart import FormParser
from python_multipart.multipart import Field, File, parse_options_header

__all__ = ["MAX_BYTES", "MAX_FIELDS", "read_parameters"]

MAX_BYTES = 4 << 20
MAX_FIELDS = 100


async def read_parameters(request: Request) -> dict[str, bytes]:
    """Return the parameters of the query, and of a URL-encoded or multipart body."""
    body = await _read_body(request)
    kind, options = parse_options_header(request.headers.get("content-type"))
    try:
        parameters = _url_encoded(request.scope["query_string"])
        if kind.lower() == b"multipart/form-data":
            return parameters | _multipart(body, options.get(b"boundary"))
        if not body or kind.lower() in (b"application/x-www-form-urlencoded", b""):
            return parameters | _url_encoded(body)
    except ValueError as error:
        raise HTTPException(400, f"the form is malformed: {error}. Encode it again.") from None
    raise HTTPException(415, "the body is no form. Send it URL-encoded or as multipart/form-data.")


async def _read_body(request: Request) -> bytes:
    body, size = BytesIO(), 0
    async for chunk in request.stream():
        size += len(chunk)
        if size <= MAX_BYTES:
            body.write(chunk)
        elif size > 8 * MAX_BYTES:  # until here, read on: many clients listen only when done
            break
    if size > MAX_BYTES:
        raise HTTPException(413, f"the request is over {MAX_BYTES >> 20} MiB. Send it in parts.")
    return body.getvalue()


def _url_encoded(form: bytes) -> dict[str, bytes]:
    pairs = parse_qsl(form.decode("latin-1"), True, encoding="latin-1", max_num_fields=MAX_FIELDS)
    return {name: value.encode("latin-1") for name, value in pairs}


def _multipart(body: bytes, boundary: bytes | None) -> dict[str, bytes]:
    if not boundary or not body.rstrip().endswith(boundary + b"--"):
        raise ValueError("it does not end with its boundary")
    if body.count(b"--" + boundary) > MAX_FIELDS:
        raise ValueError(f"it has over {MAX_FIELDS} fields")
    parameters = {}

    def keep(part: Field | File) -> None:
        name = (part.field_name or b"").decode("latin-1")
        if isinstance(part, File):
            part.file_object.seek(0)
        parameters[name] = part.file_object.read() if isinstance(part, File) else part.value or b""

    config = {"MAX_MEMORY_FILE_SIZE": MAX_BYTES}
    parser = FormParser("multipart/form-data", keep, keep, boundary=boundary, config=config)
    parser.write(body)
    parser.finalize()
    return parameters
