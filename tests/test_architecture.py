"""Every package that is imported is declared. `lint-imports` checks the layers."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.data import ROOT

SOURCES = [path for path in (ROOT / "twopass").rglob("*.py") if path != ROOT / "twopass" / "__init__.py"]


def imports(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for extra in project["optional-dependencies"].values() for each in extra]
    declared = {re.match(r"[\w-]+", each)[0] for each in (*project["dependencies"], *extras)}
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCES)
    packages = {module.partition(".")[0] for tree in trees for module in imports(ast.walk(tree))}
    providers = packages_distributions()
    undeclared = [
        package
        for package in packages - sys.stdlib_module_names - {"twopass"}
        if declared.isdisjoint(name.lower().replace("_", "-") for name in providers.get(package, [package]))
    ]
    assert undeclared == []
