from hypothesis import given
from hypothesis import strategies as st

from exporter.placement.nodesets import members
from exporter.placement.room import Column, Room

AMOUNTS = st.integers(-5, 40) | st.integers(900, 1100) | st.integers(0, 2**64)


@given(
    st.lists(AMOUNTS, min_size=1, max_size=90),
    st.lists(st.tuples(st.integers(0, 89), AMOUNTS)),
    AMOUNTS.filter(lambda n: n > 0),
)
def test_the_index_agrees_with_a_scan_after_any_changes(free, changes, wanted):
    room, everyone = Room({"r": Column(list(free))}, len(free)), 2 ** len(free) - 1
    for position, amount in changes:
        number = position % len(free)
        room["r"].add(number, amount - free[number])
        free[number] = amount
    having = {number for number, amount in enumerate(free) if amount >= wanted}
    assert set(members(room.having({"r": wanted}, everyone))) == having
    some = set(members(room.enough_of({"r": wanted}, everyone)))
    assert (some <= having, bool(some)) == (True, bool(having))
    assert free.index(max(free)) in members(room["r"].emptiest(everyone))
    assert free.index(min(free)) in members(room["r"].fullest(everyone))
