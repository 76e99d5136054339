import json
import shutil

import pytest
from as_a_user import contents

from finename.photos.xmp import with_keywords

EDITED = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="Some toolkit">
 <!-- a comment -->
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
    xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmp:Rating="4" crs:Exposure2012="+0.35" photoshop:Instructions="one&#xA;two &amp; three">
   <crs:Look><rdf:Description crs:Name="Vivid">
    <dc:subject><rdf:Bag><rdf:li>of the preset</rdf:li></rdf:Bag></dc:subject>
   </rdf:Description></crs:Look>
  </rdf:Description>
  <rdf:Description rdf:about="" xmlns:terms="http://purl.org/dc/elements/1.1/"
    xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/">
   <terms:title><rdf:Alt><rdf:li xml:lang="x-default">Æbleø</rdf:li></rdf:Alt></terms:title>
   <terms:subject><rdf:Bag><rdf:li>holiday</rdf:li><rdf:li>rook</rdf:li></rdf:Bag></terms:subject>
   <lr:hierarchicalSubject><rdf:Bag><rdf:li>trips|holiday</rdf:li></rdf:Bag></lr:hierarchicalSubject>
   <digiKam:TagsList><rdf:Seq><rdf:li>trips/holiday</rdf:li></rdf:Seq></digiKam:TagsList>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>"""


@pytest.fixture
def tags(exiftool):
    def read(*paths):
        """Of each sidecar. A list stays a list though it has one entry."""
        found = json.loads(exiftool("-json", "-struct", "-XMP:all", "-Warning", *paths))
        assert not any("Warning" in each for each in found)
        return [{tag: each[tag] for tag in each if tag != "SourceFile"} for each in found]

    return read


def sidecars(folder):
    return {path.name for path in folder.iterdir() if path.suffix.lower() == ".xmp"}


def test_exiftool_reads_the_keywords(export, tags):
    export.answer("0001.jpg", "<b>A & B]]> | ü\uffff")
    export.answer("0002.jpg", "Laysan albatross", "rook")
    export.answer("0003.jpg")
    export.add_failure("broken.jpg")
    before = contents(export.photos)
    export("xmp", output=export.photos).succeeded()
    assert sidecars(export.photos) == {f"{file}.xmp" for file in export.truth}
    assert before.items() < contents(export.photos).items()
    plain, odd, unsure, unknown = tags(*(export.photos / f"000{n}.jpg.xmp" for n in range(4)))
    assert (plain["Subject"], plain["HierarchicalSubject"]) == (["wren"], ["finename|bird|wren"])
    assert odd["Subject"] == ["<b>A & B]]> | ü\ufffd"]
    assert odd["HierarchicalSubject"] == ["finename|<b>A & B]]> ¦ ü\ufffd"]
    assert unsure["Subject"] == ["bird", "Aves"]
    assert unsure["HierarchicalSubject"] == ["finename|bird", "finename|unsure"]
    assert unknown == {"HierarchicalSubject": ["finename|unknown"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_sidecar_keeps_all_that_it_held_and_only_our_keywords_change(export, tags, encoding):
    sidecar = export.photos / "0000.xmp"
    sidecar.write_text(EDITED, encoding="utf-8")
    (held,) = tags(sidecar)
    sidecar.write_text(EDITED, encoding=encoding)
    export.lose(*list(export.truth)[2:])

    export("xmp", output=export.photos).succeeded()
    assert sidecars(export.photos) == {"0000.xmp", "0001.jpg.xmp"}
    assert "<!-- a comment -->" in sidecar.read_text(encoding="utf-8")
    assert tags(sidecar)[0] == held | {
        "Subject": ["holiday", "rook", "wren"],
        "AddedSubjects": ["wren"],
        "HierarchicalSubject": ["trips|holiday", "finename|bird|wren"],
        "TagsList": ["trips/holiday", "finename/bird/wren"],
    }

    export.answer("0000.jpg", "rook")  # The photographer's own keyword, which must stay theirs.
    export("xmp", output=export.photos).succeeded()
    export.answer("0000.jpg", "rook", "jay")
    export("xmp", "--min-confidence", 0.6, output=export.photos).succeeded()
    assert tags(sidecar)[0] == held


def test_our_keywords_are_known_after_another_program_saved_the_sidecar(export, exiftool, tags):
    export("xmp").succeeded()
    sidecar = export.out / "0000.jpg.xmp"
    exiftool(
        "-overwrite_original", "-Subject+=dawn", "-HierarchicalSubject+=dawn", "-Rating=5", sidecar
    )
    saved = contents(export.out)
    export("xmp").succeeded()
    assert contents(export.out) == saved
    export.answer("0000.jpg", "jay")
    export("xmp").succeeded()
    (read,) = tags(sidecar)
    assert (read["Subject"], read["Rating"]) == (["dawn", "jay"], 5)


def test_a_mirror_starts_from_the_photographers_sidecar(export, tags):
    export.copy("0000.jpg", "may/a.jpg")
    (export.photos / "may/a.jpg.XMP").write_text(EDITED, encoding="utf-8")
    before = contents(export.photos)
    export("xmp").succeeded()
    assert tags(export.out / "may/a.jpg.xmp")[0]["Subject"] == ["holiday", "rook", "wren"]
    assert contents(export.photos) == before


def test_a_short_name_is_never_shared_by_two_photos(export, tags):
    export.copy("0000.jpg", "may/a.jpg")
    export.copy("0000.jpg", "may/a.NEF", twin_of="may/a.jpg")
    export.copy("0012.jpg", "may/a.mov")
    export.copy("0022.jpg", "may/a.NEF.jpg")
    assert "may/a.NEF.jpg and 1 more" in export("xmp", "--sidecars", "short").succeeded().err
    names = ["a.xmp", "a.mov.xmp", "a.NEF.jpg.xmp"]
    assert sidecars(export.out / "may") == set(names)
    read = tags(*(export.out / "may" / name for name in names))
    assert [each["Subject"] for each in read] == [["wren"], ["robin"], ["rook"]]
    export("xmp", "--sidecars", "both").succeeded()
    assert sidecars(export.out / "may") == {*names, "a.jpg.xmp", "a.NEF.xmp"}


def test_a_sidecar_that_cannot_be_merged_into_is_left_as_it_was(export):
    entity = '<!DOCTYPE x [<!ENTITY e "text">]>' + EDITED.partition("?>")[2]
    for number, text in enumerate([EDITED[:500], "<notes/>", entity]):
        (export.photos / f"000{number}.jpg.xmp").write_text(text, encoding="utf-8")
    export.copy("0012.jpg", "x" * 251 + ".jpg")
    before = contents(export.photos)
    outcome = export("xmp", output=export.photos).succeeded()
    assert "0000.jpg.xmp (it is not XML) and 3 more" in outcome.err
    assert "37 photos" in outcome.out
    assert before.items() < contents(export.photos).items()


@pytest.mark.parametrize("lone", ['dc:subject="mine">', "><dc:subject>mine</dc:subject>"])
def test_a_keyword_outside_a_list_is_kept(tmp_path, tags, lone):
    packet = (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/" {lone}</rdf:Description></rdf:RDF>'
    )
    (tmp_path / "a.xmp").write_bytes(with_keywords(packet.encode(), ["wren"], []))
    assert tags(tmp_path / "a.xmp")[0]["Subject"] == ["mine", "wren"]


def test_flat_keywords_stay_in_the_one_list_that_darktable_reads(export, exiftool, tags):
    sidecar = export.photos / "0000.jpg.xmp"
    exiftool("-XMP:Subject=dawn", "-XMP:Subject=holiday", "-o", sidecar)
    (held,) = tags(sidecar)
    export("xmp", output=export.photos).succeeded()
    assert tags(sidecar)[0]["HierarchicalSubject"] == ["dawn", "holiday", "finename|bird|wren"]
    saved = sidecar.read_bytes()
    export("xmp", output=export.photos).succeeded()
    assert sidecar.read_bytes() == saved

    export.answer("0001.jpg", "wren")
    export("xmp", "--reviewed-only", output=export.photos).succeeded()
    assert tags(sidecar)[0] == held


def test_nothing_is_written_in_a_photo_managers_library(export):
    export.copy("0000.jpg", "Photos Library.photoslibrary/originals/A/a.jpg")
    library = export.photos / "Photos Library.photoslibrary"
    before = contents(library)
    assert "photo manager's library" in export("xmp", output=export.photos).succeeded().err
    assert (export.photos / "0000.jpg.xmp").exists()
    export.lose(*export.truth)
    assert "only it may write to" in export("xmp", output=export.photos).refusal()
    assert contents(library) == before
    other = export.out / "Other.photoslibrary" / "a.csv"
    assert "photo manager's library" in export("csv", output=other).refusal()


@pytest.mark.parametrize("format_", ["xmp", "folders", "label-studio"])
def test_an_empty_mount_point_is_no_success(export, format_):
    shutil.rmtree(export.photos)
    export.photos.mkdir()
    assert "mount their drive" in export(format_).refusal()
    assert not export.out.exists()
