import pytest
from hypothesis import given
from hypothesis import strategies as st

from reslint.kube.quantity import MIB, Quantity, parse_quantity
from reslint.phrases import amount, amount_of, at_least, decimal, listing


@pytest.mark.parametrize(
    ("key", "parts", "text"),
    [
        ("cpu", ["0.5", "1"], "1500m"),
        ("requests.cpu", ["500m", "1500m"], "2"),
        ("memory", ["512Mi", "1Gi"], "1.5Gi"),
        ("limits.memory", ["1Gi", "100Mi"], "1124Mi"),
        ("memory", ["400M", "1G"], "1400M"),
        ("memory", ["100M", "1000Mi"], "1.07Gi"),
        ("pods", ["999", "1"], "1000"),
    ],
)
def test_a_sum_is_shown_in_a_familiar_unit(key, parts, text):
    first, second = map(parse_quantity, parts)
    assert amount(key, first + second) == text


@given(st.integers(0, 2**50), st.sampled_from(["BinarySI", "DecimalSI"]))
def test_an_amount_to_copy_is_enough_and_within_a_mebibyte(bytes_, format):
    copied = parse_quantity(at_least("memory", Quantity.of(bytes_, format)))
    assert bytes_ <= copied.value < bytes_ + MIB


def test_phrases():
    assert [amount_of("cpu", parse_quantity(text)) for text in ("1", "2", "500m")] == ["1 CPU", "2 CPUs", "500m of CPU"]
    assert [listing("abc"[:count]) for count in (1, 2, 3)] == ["a", "a and b", "a, b and c"]
    assert [decimal(2, 3), decimal(100, 1), decimal(0, 1), decimal(-1, 2)] == ["0.67", "100", "0", "-0.5"]
