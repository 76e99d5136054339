"""Labels and embeddings as a Parquet file, with a row for each labelled file."""

import json
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from finename.errors import FinenameError
from finename.export.selection import Item, Selection
from finename.tables.atomic import replacing

_ROW_GROUP = 4096
_TYPES = {
    "file": "string",
    "label": "string",
    "class_id": "int64",
    "confidence": "float64",
    "status": "string",
    "name_confidence": "float64",
    "scientific_name": "string",
    "safe_name": "string",
    "machine_label": "string",
}


def check_installed() -> None:
    if find_spec("pyarrow") is None:
        raise FinenameError("Parquet needs the parquet extra: pip install 'finename[parquet]'.")


def write(selection: Selection, output: Path) -> list[Item]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    opened, current, items = selection.opened, selection.current, selection.items
    vectors = opened.photos.vectors
    share = pa.struct({"label": pa.string(), "class_id": pa.int64(), "share": pa.float64()})
    columns = _TYPES | {"reviewed_by": pa.list_(pa.string()), "soft_label": pa.list_(share)}
    columns |= {"split": "string"} if selection.options.test_share else {}
    columns |= {"photo": "string", "embedding": pa.list_(pa.float32(), vectors.shape[1])}
    encoders = json.dumps([asdict(space) for space in opened.first_classifier.spaces])
    schema = pa.schema(columns, metadata={"finename.encoders": encoders})

    def row(item: Item) -> dict[str, object]:
        shares = current.reviewed[item.row].shares if item.row in current.reviewed else {}
        soft_label = [(current.classes[each].name, each, shares[each]) for each in shares]
        cells = {column: getattr(item.label, column) for column in (*_TYPES, "reviewed_by")}
        return cells | {"soft_label": soft_label, "split": item.side, "photo": item.record.digest}

    with (
        replacing(output) as temporary,
        temporary.open("wb") as file,  # Given a name, pyarrow could take it for a URL.
        pq.ParquetWriter(file, schema, use_dictionary=list(_TYPES)) as writer,
    ):
        for start in range(0, len(items), _ROW_GROUP):
            group = items[start : start + _ROW_GROUP]
            table = pa.Table.from_pylist(list(map(row, group)), schema.remove(len(schema) - 1))
            flat = vectors[[item.row for item in group]].ravel()
            embeddings = pa.FixedSizeListArray.from_arrays(flat, vectors.shape[1])
            writer.write_table(table.append_column("embedding", embeddings))
    return items
