"""Write the regions, places, borders and ranges into the package."""

import gzip
import json

from finename.naming.regions import borders
from finename.naming.regions.region import FOLDER
from lexicon.ranges import atlas, species


def main() -> None:
    tables = {
        "regions.tsv": atlas.region_rows(),
        "places.tsv": atlas.place_rows(),
        "ranges.tsv": species.range_rows(),
    }
    for name, rows in tables.items():
        lines = ["\t".join(row) + "\n" for row in rows]
        (FOLDER / name).write_text("".join(lines), encoding="utf-8", newline="\n")
        print(f"{name:16}{len(lines) - 1:7,}")
    polygons = json.dumps(atlas.polygons(), separators=(",", ":"))
    borders.FILE.write_bytes(gzip.compress(polygons.encode(), mtime=0))


main()
