"""The public names of `reslint.kube` keep working, with their parameters and fields in the released order."""

import inspect
from functools import reduce
from importlib import import_module

from tests.support import TESTDATA


def test_every_released_name_is_there_with_its_parameters_first():
    lines = (TESTDATA / "formats" / "kube-names.txt").read_text(encoding="utf-8").splitlines()
    assert len(lines) > 200
    for line in lines:
        name, *released = line.split()
        module, *attributes = name.split(".")
        found = reduce(getattr, attributes, import_module(f"reslint.kube.{module}"))
        if released:
            parameters = [one for one in inspect.signature(found).parameters.values() if one.name != "self"]
            positional = [one.name for one in parameters if one.kind is not one.KEYWORD_ONLY]
            by_keyword = {one.name for one in parameters if one.kind is one.KEYWORD_ONLY}
            in_order = [parameter for parameter in released if parameter not in by_keyword]
            assert positional[: len(in_order)] == in_order, name
            assert all(one.default is not one.empty for one in parameters if one.name not in released), name
