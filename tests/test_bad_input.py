"""A seeded sample of the calls that `tests.fuzz` makes."""

import random

import pytest

from tests import fuzz


@pytest.mark.parametrize("name", fuzz.FUNCTIONS)
def test_no_spoilt_argument_raises_a_raw_exception(name):
    with fuzz.contained():
        scope, calls = fuzz.spoilt_calls(name)
        # A vast count may take all the time or memory there is, so only the fuzzer tries those.
        calls = [call for call in calls if "10**" not in call]
        tried = random.Random(name).sample(calls, min(len(calls), 20))
        assert tried
        assert [found for call in tried if (found := fuzz.fault(call, scope))] == []
