"""Fills the templates. A page is one file, whose security policy lets nothing else load or run."""

import base64
import functools
import hashlib
import os
import re
from collections.abc import Hashable
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape

from autograder.data.results import SKETCH, format_points
from autograder.gradebook.book import count, format_time

_CACHE = str(Path(__file__).with_name("__pycache__"))  # beside Python's own compiled code
_TEMPLATES = Path(__file__).with_name("templates")
_CODE = re.compile(r"`([^`\n]+)`")


def render(page: str, **values: object) -> bytes:
    return _environment().get_template(f"{page}.html").render(_assets(page) | values).encode()


@functools.lru_cache(maxsize=2048)
def part(name: str, *arguments: Hashable) -> Markup:
    """A macro of parts.html. Most of a class's pages hold the very same ones."""
    return Markup(getattr(_environment().get_template("parts.html").module, name)(*arguments))


@functools.cache
def design_digest() -> str:
    """Changes with the templates, and with the code that fills them."""
    files = sorted([*_TEMPLATES.iterdir(), *_TEMPLATES.parent.glob("*.py")])
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@functools.cache
def _assets(page: str) -> dict[str, object]:
    """`PAGE.css` and any `PAGE.js`, to set inside the page, and the policy that permits them."""
    style = _asset("base.css") + _asset(f"{page}.css")
    script = _asset(f"{page}.js") if (_TEMPLATES / f"{page}.js").exists() else ""
    policy = (
        f"default-src 'none'; img-src data:; style-src {_permit(style)}; "
        f"script-src {_permit(script)}; base-uri 'none'; form-action 'none'"
    )
    return {"style": style, "script": script, "policy": Markup(policy)}


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Compiling them takes longer than grading a student does.
        bytecode_cache=jinja2.FileSystemBytecodeCache(_CACHE)
        if os.access(_CACHE, os.W_OK)
        else None,
    )
    environment.filters |= {
        "points": functools.lru_cache(maxsize=1024)(format_points),
        "count": count,
        "time": format_time,
        "prose": _prose,
        "segment": functools.lru_cache(maxsize=1024)(functools.partial(quote, safe="")),
        "base64": lambda content: Markup(base64.b64encode(content).decode()),
    }
    environment.globals |= {"part": part, "SKETCH": SKETCH}
    return environment


def _asset(name: str) -> Markup:
    return Markup((_TEMPLATES / name).read_text(encoding="utf-8"))


def _permit(source: str) -> str:
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    return f"'sha256-{digest}'" if source else "'none'"


@functools.lru_cache(maxsize=1024)
def _prose(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(text))))
