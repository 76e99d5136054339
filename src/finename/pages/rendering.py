"""Pages from templates. All text is escaped, and no page loads anything from the network."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from finename.tables.atomic import replacing

# One for all pages, so that a template is compiled once.
_TEMPLATES = Environment(
    loader=PackageLoader("finename.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["count"] = "{:,}".format
_TEMPLATES.filters["percent"] = "{:.0%}".format


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def write_page(path: Path, template: str, **values: object) -> None:
    with replacing(path) as temporary:
        temporary.write_text(render(template, **values), encoding="utf-8")
