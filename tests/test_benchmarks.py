"""The benchmarks take hours, so the tests only keep them in step with each other."""

import ast
from pathlib import Path

HERE = Path(__file__).parent
TREES = {
    path.stem: ast.parse(path.read_text("utf-8"))
    for path in [*HERE.glob("benchmarks/*.py"), HERE / "samples.py", HERE / "shared_data.py"]
}


def defined(tree):
    return {
        node.id if isinstance(node, ast.Name) else node.name
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    }


def test_each_name_that_a_benchmark_imports_from_another_is_there():
    """They are read and not imported, since their peers need not be installed."""
    wanted = [
        (node.module, alias.name)
        for tree in TREES.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module in TREES
        for alias in node.names
    ]
    assert wanted
    assert [(module, name) for module, name in wanted if name not in defined(TREES[module])] == []
