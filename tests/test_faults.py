from tests.faults import trial


def test_counts_are_exact_through_every_kind_of_fault():
    assert trial(seed=0).endswith("all equal")
