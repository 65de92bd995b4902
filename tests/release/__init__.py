"""What the manual of 0.1.0 offers. A later release may add to it, but must keep all of it.

So only public names are used here, and sets of names are compared as subsets.
"""

from pathlib import Path

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
# The named levels may be retrained, so only this file's play is pinned.
POLICY = FIXTURES / "seats-policy-v1.safetensors"
# Every option of the rules, each away from its default.
OPTIONS = {"players": 7, "teams": [4, 3], "seating": "fixed", "attic_deck": "drawn_down"}
OPTIONS |= {"ballots": "open", "talk": "whispers", "talk_rounds": 2, "binding": True}
OPTIONS |= {"victory": "majority", "max_days": 2}


def has(found, names):
    """Each of the space-separated names is in `found`, which may hold more."""
    absent = [name for name in names.split() if name not in found]
    assert not absent, f"missing: {absent}"
