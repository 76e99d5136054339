import pytest

from finename.naming.checklist import ListedName
from finename.naming.describing import describe_name

CHECKLIST = [
    ListedName("Schnatterente", "Mareca strepera", ("SCHN",)),
    ListedName("Robin", "Turdus migratorius", ()),
    ListedName("Moorhuhn X", "Gallus fictus", ()),
    ListedName("Mallard (female)", None, ()),
]


@pytest.mark.parametrize(
    ("name", "scientific_name", "domain"),
    [
        ("schnatter-ente", "Mareca strepera", "bird"),
        ("schn", "Mareca strepera", "bird"),
        ("Robin", "Turdus migratorius", "bird"),
        ("Moorhuhn X", "Gallus fictus", None),
        ("Mallard (female)", "Anas platyrhynchos", "bird"),
        ("Schnatterente (Weibchen)", "Mareca strepera", "bird"),
        ("Gadwall (female)", "Mareca strepera", "bird"),
        ("Gadwall, adult male", "Mareca strepera", "bird"),
        ("juvenile gadwall", "Mareca strepera", "bird"),
        ("Gadwall♀", "Mareca strepera", "bird"),
        ("Male fern", "Dryopteris filix-mas", "plant"),
        ("Our own kind (female)", None, None),
    ],
)
def test_a_name_keeps_its_spelling_and_gains_what_is_known(name, scientific_name, domain):
    kind = describe_name(name, CHECKLIST)

    assert (kind.name, kind.scientific_name) == (name, scientific_name)
    assert next(iter(kind.lineage), None) == domain


def test_an_alias_of_two_kinds_is_taken_for_neither():
    assert describe_name("robin").scientific_name is None


def test_a_qualified_name_takes_no_alias_of_the_whole_kind():
    assert "Mallard Duck" in describe_name("Mallard").aliases
    assert not describe_name("Mallard (male)").aliases
    assert not describe_name("Mallard (female)", CHECKLIST).aliases


def test_a_given_scientific_name_outranks_the_lexicons_and_brings_its_lineage():
    kind = describe_name("Mallard", scientific_name="Turdus migratorius")

    assert (kind.scientific_name, kind.aliases) == ("Turdus migratorius", ())
    assert kind.lineage == describe_name("American robin").lineage
