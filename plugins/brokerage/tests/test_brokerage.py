import ergmkit as ek
from ergmkit.testing import check_term


def test_changes_match_the_direct_count(caplog):
    assert "matches its direct count" in check_term("brokerage('group')", trials=60)[0]
    assert "cannot compile" not in caplog.text


def test_the_roles_add_up_to_the_open_two_paths():
    found = ek.statistics(ek.read_network(dataset="sampson"), "twopath + ttriple + brokerage('group')")
    paths, closed, *roles = found.values()
    assert list(found)[2] == "brokerage.group.coordinator"
    assert sum(roles) == paths - closed
