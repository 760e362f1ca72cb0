"""This module converts a post's time from any common spelling to ISO 8601 in UTC, with milliseconds."""

import re
import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from streamer.records.refusals import Reason, Refused

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EARLIEST, _LATEST = (datetime(year, 1, 1, tzinfo=UTC).timestamp() for year in (1980, 2100))
"""A number is a time only in a unit that puts it between these."""
_DAY = 86_400
_SPREADSHEET_DAYS_BEFORE_EPOCH = 25_569
_RUN_TOGETHER = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:(\d\d)(?:(\d\d)(?:(\d\d)(\d{3})?)?)?)?")
_ISO_IN_UTC = re.compile(r"\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d(?:(\.\d{3})\d*)?Z")
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_NUMBER = re.compile(r"\d{1,19}(\.\d+)?")
_DAY_AND_MONTH_IN_DIGITS = re.compile(r"(?<![\d/.:-])\d\d?([/.-])\d\d?\1\d\d")
_ZONE_HOURS = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}
_LONGEST = 64


def utc_time(value: Any, date_order: str | None = None) -> str | None:
    """Return a time in ISO 8601 and UTC, or None if the value is not a time.

    A time with no zone is taken as UTC. Raises Refused if day and month could be swapped and no `date_order` is given.

    >>> utc_time("2026-05-04T12:00:00+02:00"), utc_time(1777888800000)
    ('2026-05-04T10:00:00.000Z', '2026-05-04T10:00:00.000Z')
    """
    try:
        if isinstance(value, str):
            if in_utc := _ISO_IN_UTC.fullmatch(value):  # The commonest form, and far quicker to check than to write
                return value[:19] + (in_utc[1] or ".000") + "Z" if datetime.fromisoformat(value) else None
            moment = _from_text(value, date_order)
        elif isinstance(value, datetime):
            moment = value if value == value else None  # A data frame's NaT
        else:
            moment = _from_number(value) if isinstance(value, int | float) else None
        return _written(moment) if moment else None
    except Refused:
        raise
    except (ValueError, ArithmeticError):
        return None


@lru_cache(maxsize=256)
def kafka_time(milliseconds: int) -> str | None:
    """Return a Kafka timestamp in ISO 8601, or None if it is invalid. It is cached, as neighbours mostly share one."""
    try:
        return _written(_EPOCH + timedelta(milliseconds=milliseconds)) if milliseconds >= 0 else None
    except OverflowError:
        return None


def _written(moment: datetime) -> str:
    if moment.tzinfo is not None and moment.tzinfo is not UTC:
        moment = moment.astimezone(UTC)
    return moment.isoformat("T", "milliseconds")[:23] + "Z"


def _from_number(number: float) -> datetime | None:
    """Read a number as a count from an epoch, or as digits such as 202605141000 if the count is not a past time."""
    counted = _from_count(number)
    if (counted is None or counted.timestamp() > time.time() + _DAY) and (spelled := _from_digits(number)):
        return spelled
    return counted


def _from_count(number: float) -> datetime | None:
    """Read days, or epoch seconds, milliseconds, microseconds or nanoseconds, which are told apart by their size."""
    for per_second in (1, 10**3, 10**6, 10**9):
        if _EARLIEST <= number / per_second < _LATEST:
            return _EPOCH + timedelta(0, 0, round(number * 10**6) // per_second)
    for days in (number - _SPREADSHEET_DAYS_BEFORE_EPOCH, number):  # Kafka Connect counts from 1970.
        if number >= 10**4 and _EARLIEST <= days * _DAY < _LATEST:
            return _EPOCH + timedelta(seconds=round(days * _DAY))
    return None


def _from_digits(number: float) -> datetime | None:
    if not (digits := _RUN_TOGETHER.fullmatch(str(int(number)))):
        return None
    year, month, day, hour, minute, second, millisecond = map(int, digits.groups("0"))
    try:
        return datetime(year, month, day, hour, minute, second, millisecond * 1000)
    except ValueError:
        return None


def _from_text(text: str, date_order: str | None) -> datetime | None:
    if text[4:5] != "-" and (number := _NUMBER.fullmatch(text.strip())):
        return _from_number(float(text) if number[1] else int(text))
    if text[19:26] == " +0000 " and text[4:7] in _MONTHS:  # Twitter v1.1, too common to leave to the general parser
        text = f"{text[26:]}-{_MONTHS.index(text[4:7]) // 4 + 1:02}-{text[8:19]}"
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        pass
    return _from_other_spelling(text, date_order) if len(text) <= _LONGEST else None


@lru_cache(maxsize=1024)
def _from_other_spelling(text: str, date_order: str | None) -> datetime | None:
    from dateutil import parser

    def read(dayfirst: bool, default: datetime = datetime(2000, 1, 1)) -> datetime:
        # The parser reads GMT+2 as POSIX does, as two hours behind.
        return parser.parse(re.sub(r"(GMT|UTC)(?=[+-])", "", text), default=default, dayfirst=dayfirst, tzinfos=_zone)

    digits = _DAY_AND_MONTH_IN_DIGITS.search(text)
    dotted = digits is not None and digits[1] == "." and date_order is None
    dayfirst = bool(digits) and (date_order == "day-first" or dotted)
    moment = read(dayfirst)
    if moment != read(dayfirst, datetime(2004, 3, 3)):
        return None  # The year, month or day is missing.
    if digits and date_order is None and not dotted and moment != read(True):
        message = f"the time {text!r} could be day first or month first: say which with --date-order"
        raise Refused(Reason.AMBIGUOUS_TIME, message, "created_at")
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError("unknown or ambiguous time zone")
    return _ZONE_HOURS[name] * 3600
