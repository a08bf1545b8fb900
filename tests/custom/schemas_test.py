"""Checks that the JSON Schemas and the tool, whose path is the argument, accept the same files."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import jsonschema

ROOT = Path(__file__).resolve().parents[2]
TOOL = sys.argv.pop()
KERNEL = json.loads((ROOT / "schemas/kernel.schema.json").read_text())
WORKLOAD = json.loads((ROOT / "schemas/workload.schema.json").read_text())
SUM = json.loads((ROOT / "examples/kernels/sum.json").read_text()) | {"folder": str(ROOT / "examples/kernels")}
MUL = {"name": "a", "op": "mul", "inputs": [{"shape": [4], "dtype": "f32"}] * 2}


def is_valid(document: Any) -> bool:
    schema = WORKLOAD if "cases" in document else KERNEL
    # Inline descriptions are checked apart, since versions of jsonschema differ in how they follow a $ref to a file.
    inline = [kernel for kernel in document.get("kernels", []) if not isinstance(kernel, str)]
    rest = {key: value for key, value in document.items() if key != "kernels"}
    return jsonschema.Draft202012Validator(schema).is_valid(rest) and all(map(is_valid, inline))


def refusal(document: Any) -> str:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(document, file)
        file.flush()
        return subprocess.run([TOOL, "variants", file.name], capture_output=True, text=True, check=False).stderr


class Schemas(unittest.TestCase):
    def test_the_examples_are_valid(self) -> None:
        for schema in KERNEL, WORKLOAD:
            jsonschema.Draft202012Validator.check_schema(schema)
        files = list(ROOT.glob("examples/*/*.json"))
        self.assertGreater(len(files), 4)
        for file in files:
            self.assertTrue(is_valid(json.loads(file.read_text())), file)

    def test_they_know_the_keys_that_the_tool_knows(self) -> None:
        listed = refusal(SUM | {"zzzzzzzzzzzz": 1}).split("expected one of ")[1]
        self.assertEqual(set(listed.strip().split(", ")), set(KERNEL["properties"]))

    def test_they_agree_with_the_tool(self) -> None:
        for document, valid in [
            (SUM, True),
            (SUM | {"tolerance": {"relative": -1}}, False),
            (SUM | {"arguments": [{"name": "y", "type": "float5", "shape": 1, "access": "write"}]}, False),
            (SUM | {"global": [1, 1, 1, 1]}, False),
            ({"kernels": [SUM], "cases": [{"name": "a", "op": "sum", "count": 9, "weight": 2}]}, True),
            ({"kernels": [SUM], "cases": [{"name": "a", "op": "sum", "count": "9"}]}, False),
            ({"cases": [MUL | {"activation": {"function": "gelu"}, "outputs": [{"alias": 1}]}]}, True),
            ({"cases": [MUL | {"epsilon": 1}]}, False),
            ({"cases": [MUL | {"rounding": "down"}]}, False),
            ({"cases": [MUL | {"outputs": [{"stride": [1]}]}]}, False),
        ]:
            self.assertEqual((is_valid(document), refusal(document) == ""), (valid, valid), document)


unittest.main()
