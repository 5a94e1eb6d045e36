from hippo.recall.gate import Evidence


def opens(strength, weight, rows):
    return (
        Evidence([strength, *[0.6] * 8], crowd=0.2, weight=weight, terms=6, exact=False, rows=rows).odds > 0
    )


def test_a_faint_match_is_said_from_a_small_store_and_is_chance_in_a_larger_one():
    assert [opens(0.7, weight=1, rows=rows) for rows in (15, 1500)] == [True, False]


def test_a_large_store_asks_more_of_a_routine_cue_but_not_of_a_weighty_one():
    assert opens(1.3, weight=-0.4, rows=100) and not opens(1.3, weight=-0.4, rows=100_000)
    assert opens(1.3, weight=0.4, rows=100_000) and opens(1.8, weight=-0.4, rows=100_000)
