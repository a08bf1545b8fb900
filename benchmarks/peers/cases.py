"""A workload's cases, with input data and the outputs that acl-tune makes of it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

STORAGE = {
    "f32": np.float32,
    "f16": np.float16,
    "u8": np.uint8,
    "s16": np.int16,
    "s32": np.int32,
    "qasymm8": np.uint8,
    "qasymm8_signed": np.int8,
    "qsymm8": np.int8,
    "qsymm8_per_channel": np.int8,
    "qsymm16": np.int16,
}
WORDS = ("op", "dtype", "layout", "overflow", "rounding", "function")


class Unsupported(Exception):
    """A peer cannot run a case; the text says why."""


@dataclass
class Case:
    fields: dict[str, Any]
    folder: Path

    @property
    def name(self) -> str:
        return self.fields["name"]

    @property
    def inputs(self) -> list[Path]:
        return [self.folder / f"input{i}.npy" for i in range(len(self.fields["inputs"]))]

    @property
    def output(self) -> Path:
        return self.folder / "output.npy"

    def obstacle(self) -> str | None:
        """Why no peer is given this case."""
        outputs = self.fields.get("outputs", [])
        if "op" not in self.fields or not isinstance(self.fields["op"], str) or "inputs" not in self.fields:
            return "only built-in operators are compared"
        if self.fields.get("in_place") or any("alias" in tensor for tensor in outputs):
            return "calls in place are not compared"
        if any("strides" in tensor or tensor.get("offset") for tensor in self.fields["inputs"] + outputs):
            return "views are not compared"
        if len(outputs) > 1:
            return "calls with two outputs are not compared"
        return None

    def write_inputs(self) -> None:
        """Ordinary values, on which every peer's way of rounding should give nearly the same result."""
        self.folder.mkdir()
        random = np.random.default_rng(1)
        positive = self.fields["op"] in ("rsqrt", "log") or self.activation == "sqrt"
        for tensor, path in zip(self.fields["inputs"], self.inputs, strict=True):
            storage: Any = STORAGE[tensor["dtype"]]
            if np.issubdtype(storage, np.floating):
                values = random.random(tensor["shape"], np.float32)
                values *= 4
                values += 0.25 if positive else -2
            else:
                limits = np.iinfo(storage)
                highest = min(limits.max, 1000)
                lowest = min(tensor.get("zero_point", 0) + 1, highest) if positive else max(limits.min, -1000)
                values = random.integers(lowest, highest, tensor["shape"], storage, endpoint=True)
            np.save(path, values.astype(storage, copy=False))

    @property
    def activation(self) -> str:
        return self.fields.get("activation", {}).get("function", "identity")

    def disagreement(self, actual: np.ndarray) -> str | None:
        """Describes the first element that is further from acl-tune's than rounding explains."""
        expected = np.load(self.output, mmap_mode="r").reshape(-1)
        actual = actual.reshape(-1)
        if (actual.size, actual.dtype) != (expected.size, expected.dtype):
            return f"it gave {actual.size} of {actual.dtype}, not {expected.size} of {expected.dtype}"
        relative, absolute = {"float32": (1e-3, 1e-3), "float16": (1e-2, 1e-2)}.get(
            expected.dtype.name, (0, 1)
        )
        step = 1 << 16
        wide = np.promote_types(expected.dtype, np.float32)
        for start in range(0, expected.size, step):
            ours, theirs = (
                array[start : start + step].astype(wide, copy=False) for array in (expected, actual)
            )
            close = (np.abs(theirs - ours) <= absolute + relative * np.abs(ours)) | (theirs == ours)
            if not close.all():
                at = int(np.argmin(close))
                return f"element {start + at} is {theirs[at]:.7g}, and acl-tune's {ours[at]:.7g}"
        return None


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    """One spelling for each of the things that a workload may write in several ways."""
    plain = {key: value for key, value in fields.items() if value is not None}
    for key, value in plain.items():
        if key in WORDS and isinstance(value, str):
            plain[key] = value.lower()
        elif key == "activation" and isinstance(value, str):
            plain[key] = {"function": value.lower()}
        elif key == "shape" and "dtype" in plain:
            plain[key] = [int(extent) for extent in value]
    return plain


def read_cases(workload: Path, folder: Path) -> list[Case]:
    """The workload must be one that acl-tune accepts. Each case keeps its files below `folder`."""
    string_or_comment = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
    text = string_or_comment.sub(lambda match: match[1] or " ", workload.read_text(encoding="utf-8-sig"))
    return [
        Case(fields, folder / str(i))
        for i, fields in enumerate(json.loads(text, object_hook=_plain)["cases"])
    ]
