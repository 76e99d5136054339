"""Pages from templates. All text is escaped, and no page loads anything from the network."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from finename.tables.atomic import replacing


def write_page(path: Path, template: str, **values: object) -> None:
    environment = Environment(
        loader=PackageLoader("finename.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,}".format
    environment.filters["percent"] = "{:.0%}".format
    with replacing(path) as temporary:
        temporary.write_text(environment.get_template(template).render(values), encoding="utf-8")
