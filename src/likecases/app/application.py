"""The Flask application: its pages, its templates and its errors."""

import io
from typing import IO, Any

from flask import Flask, Request, Response, render_template
from jinja2 import ChoiceLoader, PackageLoader, StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.routing import BaseConverter, ValidationError

from likecases.app import guards
from likecases.app.messages import FAULT, plain
from likecases.app.pages import cases, checking, files, home, labels, mitigation, pasting, running, setup
from likecases.app.pages.site import Site
from likecases.app.work import Work
from likecases.app.workspace import Workspace
from likecases.errors import InputError, LikecasesError
from likecases.rendering.numbers import counted, listed

MOST_BYTES = 200 * 1024**2

_STATUSES = {
    404: "There is no such page in this folder. It may have been moved or deleted.",
    413: f"That is more than the app takes at once, which is {MOST_BYTES // 1024**2} MB. Use a part of it.",
    500: FAULT,
}


class _InMemory(Request):
    """Werkzeug would keep a large upload, which is patients' text, in the shared temporary folder."""

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        return io.BytesIO()


def application(workspace: Workspace, work: Work) -> Flask:
    app = Flask("likecases.app")
    app.request_class = _InMemory
    app.config.update(MAX_CONTENT_LENGTH=MOST_BYTES, MAX_FORM_MEMORY_SIZE=MOST_BYTES)
    app.extensions["likecases"] = Site(workspace, work)
    app.jinja_loader = ChoiceLoader([PackageLoader("likecases.app"), PackageLoader("likecases.rendering")])
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= {
        "kind": lambda block: type(block).__name__,
        "svg": lambda figure: "",  # The report's blocks name this filter. Figures stay in the report.
        "plain": plain,
        "counted": counted,
        "listed": listed,
        "number": "{:,}".format,
    }
    app.url_map.converters["audit"] = _converter(workspace.audit)
    app.url_map.converters["review"] = _converter(workspace.review)
    for part in (home, setup, checking, running, pasting, files, cases, labels, mitigation):
        app.register_blueprint(part.pages)
    app.after_request(_with_headers)
    app.register_error_handler(LikecasesError, lambda error: _problem(str(error), 409))
    app.register_error_handler(HTTPException, _refused)
    return app


def _converter(find: Any) -> type[BaseConverter]:
    """Between a folder of the workspace and its part of an address."""

    class Converter(BaseConverter):
        def to_python(self, value: str) -> Any:
            try:
                return find(value)
            except InputError:
                raise ValidationError from None

        def to_url(self, value: Any) -> str:
            return str(value.key)

    return Converter


def _with_headers(response: Response) -> Response:
    own = response.headers.get("Content-Security-Policy")
    response.headers.update(guards.HEADERS | ({"Content-Security-Policy": own} if own else {}))
    return response


def _refused(error: HTTPException) -> Any:
    if error.code is None or error.code < 400:
        return error
    return _problem(_STATUSES.get(error.code, f"{error.description}"), error.code)


def _problem(message: str, status: int) -> tuple[str, int]:
    return render_template("problem.html", message=message), status
