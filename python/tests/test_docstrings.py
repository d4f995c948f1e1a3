import doctest
import importlib
import inspect
import io
import pickle
import pkgutil
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import upsweep

ROOT = Path(__file__).parents[2]
NAMES = {"io": io, "np": np, "pickle": pickle, "scipy": scipy, "upsweep": upsweep}
MODULES = [it.name for it in pkgutil.walk_packages(upsweep.__path__, "upsweep.")]


@pytest.mark.parametrize("name", ["upsweep", *(it for it in MODULES if "._places.on_" not in it)])
def test_examples(name):
    if "torch" in name:
        pytest.importorskip("torch")
    assert doctest.testmod(importlib.import_module(name), extraglobs=NAMES).failed == 0


@pytest.mark.parametrize("module", [upsweep, upsweep.bz2, upsweep.random, upsweep.text])
def test_every_function_has_an_example(module):
    public = [getattr(module, it) for it in module.__all__]
    assert not [it for it in public if inspect.isfunction(it) and ">>>" not in it.__doc__]


def test_the_readme():
    example = (ROOT / "README.md").read_text("utf-8").split("```python")[1].split("```")[0]
    names = {}
    exec(example, names)
    assert names["votes"].sum() == pytest.approx(np.sort(names["scores"])[:, -50:].sum())


def test_the_manual():
    results = doctest.testfile(
        str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8"
    )
    assert results.attempted and not results.failed
