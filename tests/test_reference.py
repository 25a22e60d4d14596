import pylm
from tests import reference


def test_the_reference_page_is_up_to_date():
    recorded = reference.recorded_names()
    assert sorted(recorded) == pylm.__all__, "run python -m tests.reference"
    assert reference.PAGE.read_text("utf-8") == reference.page(recorded)
