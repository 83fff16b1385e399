"""Stored models hold romanised affixes, so the tables behind them must never drift."""

import sys

from treeling._util.hashes import digest
from treeling.translit import load_scheme, romanize

# As release 0.1 computed it. A crate that changes it needs a migration, not a new digest.
RELEASED = "d9f606506f06c93fb9949a51cf3184b949ef6bcdcdf2dff3ecf11efbfedaa610"


def test_every_character_is_romanised_as_it_was_at_the_release():
    surrogates = range(0xD800, 0xE000)
    characters = [chr(code) for code in range(sys.maxunicode + 1) if code not in surrogates]
    assert digest(["\0".join(romanize(characters, load_scheme(None, 1)))]) == RELEASED
