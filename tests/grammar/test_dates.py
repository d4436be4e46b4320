"""The operators on dates, against `datetime`."""

from datetime import date as day_of
from datetime import datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirage.values.dates import date, date_add, date_diff, date_floor, date_part, date_round, format_date

moments = st.datetimes(datetime(1100, 1, 1), datetime(9000, 1, 1)).map(lambda one: one.replace(microsecond=0))


@settings(max_examples=60)
@given(moments)
def test_reading_and_writing_agree_with_strftime(moment):
    for format in ("%d/%m/%Y %H:%M:%S", "%Y%m%d%H%M%S", "%Y-%j %H.%M.%S"):
        assert date(moment.strftime(format), format) == moment.isoformat()
    codes = "%Y %y %m %d %H %I %M %S %j %G %V %u %%"
    assert format_date(moment.isoformat(), codes) == moment.strftime(codes)
    assert date_part(moment.isoformat(), "weekday") == str(moment.isoweekday())


@settings(max_examples=60)
@given(moments, st.integers(-5000, 5000), st.sampled_from(["second", "minute", "hour", "day", "week"]))
def test_adding_subtracting_and_rounding_agree_with_timedelta(moment, count, unit):
    text, step = moment.isoformat(), timedelta(**{f"{unit}s": 1})
    later = (moment + count * step).isoformat()
    assert (date_add(text, str(count), unit), date_diff(text, later, unit)) == (later, str(count))
    floor, nearest = (datetime.fromisoformat(rounded(text, unit)) for rounded in (date_floor, date_round))
    assert floor == moment - (moment - datetime.min) % step  # the first day of all is a Monday
    assert nearest in (floor, floor + step) and abs(nearest - moment) <= step / 2


@pytest.mark.parametrize("year", [1900, 2000, 2023, 2024])
def test_just_the_days_of_the_calendar_are_dates(year):
    def read(month, day):
        try:
            return date(f"{day}.{month}.{year}", "%d.%m.%Y")
        except ValueError:
            return None

    days = (day_of(year, 1, 1) + timedelta(count) for count in range(366))
    found = filter(None, (read(month, day) for month in range(14) for day in range(33)))
    assert list(found) == [day.isoformat() for day in days if day.year == year]
