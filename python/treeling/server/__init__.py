"""This package is `treeling serve`: UDPipe's REST API, and a web page."""

from treeling.errors import TreelingError

try:
    import fastapi  # noqa: F401
    import python_multipart  # noqa: F401
    import uvicorn  # noqa: F401
except ImportError as error:
    raise TreelingError(
        f"the server needs {error.name}. In Treeling's folder, run: pip install '.[serve]'"
    ) from error

from treeling.server.app import make_app
from treeling.server.serving import serve

__all__ = ["make_app", "serve"]
