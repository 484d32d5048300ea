import re
import sys
from importlib.util import find_spec

from reslint.lazy import LazyModule
from tests.support import ROOT


def test_a_module_is_loaded_when_it_is_first_used(monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    colorsys = LazyModule("colorsys")
    assert "colorsys" not in sys.modules
    assert colorsys.rgb_to_hsv(1, 0, 0) == (0, 1, 1)


def test_each_lazy_module_is_the_one_that_the_type_checker_sees():
    texts = [path.read_text(encoding="utf-8") for path in (ROOT / "reslint").rglob("*.py")]
    uses = [(text, *use) for text in texts for use in re.findall(r'(\w+) = LazyModule\("([\w.]+)"\)', text)]
    assert uses
    for text, name, module in uses:
        package, _, leaf = module.rpartition(".")
        start = f"from {package} import .*" if package else "import "
        renamed = "" if name == leaf else f" as {name}"
        assert find_spec(module) and re.search(rf"{start}\b{leaf}{renamed}\b", text), module
