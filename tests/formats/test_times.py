import pytest

from streamer.records.posts import read_post
from streamer.records.refusals import Refused
from streamer.records.times import utc_time


@pytest.mark.parametrize(
    "value",
    [
        *[
            "2026-05-14T10:00:00Z",
            "2026-05-14T10:00:00.0004Z",
            "2026-05-14T10:00:00.0Z",
            "2026-05-14T12:00:00.000000+02:00",
            "2026-05-14 10:00",
            "20260514T100000Z",
        ],
        *["Thu May 14 10:00:00 +0000 2026", "Thu, 14 May 2026 06:00:00 EDT", "14 May 2026 12:00 GMT+2"],
        *["May 14, 2026 10:00 AM", "14/05/2026 10:00", "5/14/26 10:00", "14.05.2026 10:00", "2026/05/14 10:00"],
        *(1778752800, 1778752800.0, "1778752800", "1778752800.0", 1778752800000, 1778752800000000, "46156.416667"),
        *(20260514100000, "20260514100000", 202605141000, "202605141000", 202605141000.0, 20260514100000000),
    ],
)
def test_spellings_of_one_moment(value):
    assert utc_time(value) == "2026-05-14T10:00:00.000Z"


@pytest.mark.parametrize("value", [20260514, "20260514", 20587, "20587", 46156])
def test_spellings_of_one_day(value):
    assert utc_time(value) == "2026-05-14T00:00:00.000Z"


def test_digits_that_spell_a_date_are_epoch_time_only_once_that_has_passed(monkeypatch):
    monkeypatch.setattr("time.time", lambda: 1_800_000_000)
    assert utc_time(2026051410) == "2026-05-14T10:00:00.000Z"
    monkeypatch.setattr("time.time", lambda: 2026051410)
    assert utc_time(2026051410).startswith("2034-03-15")


def test_day_and_month_are_never_guessed():
    with pytest.raises(Refused, match="--date-order"):
        utc_time("01/02/2026")
    assert utc_time("01/02/2026", "day-first")[:10] == utc_time("01.02.2026")[:10] == "2026-02-01"
    assert utc_time("01/02/2026", "month-first")[:10] == utc_time("2026/01/02", "day-first")[:10] == "2026-01-02"
    assert utc_time("02/02/2026")[:10] == "2026-02-02"


@pytest.mark.parametrize(
    "value",
    [
        *["yesterday", "2026-02-30T10:00:00Z", "May 2026", "10:00", 2026, True, [1], 1e30, "1 May 2026 10:00 IST"],
        *[20261314100000, 202613141000, "140520261000", "260514", 99999],
    ],
)
def test_what_is_no_time_stays_in_meta(value):
    post = read_post({"text": "", "created_at": value})
    assert (post.created_at, post.meta) == (None, {"original_created_at": value})
