from datetime import UTC, datetime

import pytest

from moot.files.times import read_time


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-15T09:30+02:00",
        "2026-03-15 09:30 GMT+2",
        "2026-03-15 09:30 UTC +2",
        "2026-03-15 02:30 UTC-05:00",
        "2026-03-15 07:30 UTC",
        "March 15, 2026 9:30am UTC+2",
        "2026-03-15 00:30 PDT",
        "Sun Mar 15 2026 09:30:00 GMT+0200 (CET)",
    ],
)
def test_an_offset_counts_east_of_utc_however_it_is_written(text):
    assert read_time(text) == datetime(2026, 3, 15, 7, 30, tzinfo=UTC)


def test_a_zone_that_could_be_anywhere_is_refused():
    with pytest.raises(ValueError, match="write it as"):
        read_time("2026-03-15 09:30 IST")
