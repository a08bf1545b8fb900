#!/usr/bin/env python3
"""Prints a workload of random cases that are meant to be awkward: a sweep for finding slow shapes."""

import argparse
import json
import math
import random
from typing import Any

Json = dict[str, Any]

BYTES = {"f32": 4, "s32": 4, "f16": 2, "s16": 2, "qsymm16": 2, "u8": 1, "qasymm8": 1, "qasymm8_signed": 1}
FLOATS = ["f32", "f16"]
BYTE_TYPES = ["qasymm8", "qasymm8_signed"]
CHANNELS = [3, 3, 5, 7, 16, 24, 58, 64, 96, 127, 256, 1000]
SIDES = [2, 3, 5, 7, 13, 14, 28, 37, 56, 64, 101, 224, 299, 1021]
ROW_LENGTHS = [2, 3, 5, 8, 17, 31, 64, 100, 127, 384, 768, 1001, 4096, 10007, 50257, 1048583]
ACTIVATIONS = ["relu", "logistic", "tanh", "gelu", "hard_swish", "swish", "elu", "soft_relu"]


class Drawer:
    def __init__(self, seed: int, least_bytes: float, most_bytes: float) -> None:
        self.random = random.Random(seed)
        self.sizes = (math.log(least_bytes), math.log(most_bytes))

    def elements(self, dtype: str) -> int:
        return int(math.exp(self.random.uniform(*self.sizes))) // BYTES[dtype]

    def rows(self, dtype: str, lengths: list[int]) -> list[int]:
        total = self.elements(dtype)
        length = self.random.choice([n for n in lengths if n <= total])
        return [total // length, length]

    def images(self, dtype: str, layout: str) -> list[int]:
        total = self.elements(dtype)
        while True:
            channels, side = self.random.choice(CHANNELS), self.random.choice(SIDES)
            if count := total // (channels * side * side):
                return [count, channels, side, side] if layout == "nchw" else [count, side, side, channels]

    def tensor(self, shape: list[int], dtype: str) -> Json:
        tensor: Json = {"shape": shape, "dtype": dtype}
        if dtype.startswith("q"):
            tensor |= {"scale": 0.05, "zero_point": 100 if dtype == "qasymm8" else 0}
        return tensor

    def view(self, shape: list[int], dtype: str) -> Json:
        """A tensor that now and then starts at an odd offset."""
        return self.tensor(shape, dtype) | ({"offset": 1} if self.random.random() < 0.12 else {})

    def factor_shapes(self, dtype: str) -> tuple[list[int], list[int]]:
        pattern = self.random.choice(["same", "channel", "channel", "gate", "row", "outer", "scalar"])
        if pattern in ("channel", "gate"):
            layout = self.random.choice(["nchw", "nhwc"])
            shape = self.images(dtype, layout)
            factors = [shape[0] if pattern == "gate" else 1, 1, 1, 1]
            axis = 1 if layout == "nchw" else 3
            factors[axis] = shape[axis]
            return shape, factors
        shape = self.rows(dtype, ROW_LENGTHS)
        if pattern == "outer":
            return [shape[0], 1], [1, shape[1]]
        return shape, {"same": shape, "row": [shape[0], 1], "scalar": [1]}[pattern]

    def unary(self) -> Json:
        op = self.random.choice(["rsqrt", "exp", "neg", "sin", "abs", "log", "round"])
        dtype = self.random.choice(FLOATS + {"rsqrt": ["qasymm8"], "neg": ["s32"]}.get(op, []))
        shape = self.rows(dtype, ROW_LENGTHS)
        return {"op": op, "inputs": [self.view(shape, dtype)], "outputs": [self.tensor(shape, dtype)]}

    def mul(self) -> Json:
        dtype = self.random.choice(FLOATS * 2 + list(BYTES))
        case: Json = {"op": "mul", "inputs": [self.view(shape, dtype) for shape in self.factor_shapes(dtype)]}
        if dtype in FLOATS and self.random.random() < 0.3:
            case["activation"] = {"function": self.random.choice(ACTIVATIONS), "a": 1, "b": 1}
        if dtype in ("u8", "s16", "s32"):
            case["scale"] = self.random.choice([1, 1 / 255, 1 / 16, 0.3])
            case["rounding"] = self.random.choice(["to_zero", "to_nearest_even"])
        return case

    def complex_mul(self) -> Json:
        dtype = self.random.choice(FLOATS)
        shapes = self.factor_shapes(dtype)
        halved = [[max(shape[0] // 2, 1) if len(shape) > 1 else 1, *shape[1:], 2] for shape in shapes]
        return {"op": "complex_mul", "inputs": [self.tensor(shape, dtype) for shape in halved]}

    def add_mul_add(self) -> Json:
        dtype = self.random.choice(FLOATS + BYTE_TYPES)
        shape = self.rows(dtype, CHANNELS)
        inputs = [self.view(part, dtype) for part in (shape, shape, shape[-1:], shape[-1:])]
        outputs = [self.tensor(shape, dtype)] * self.random.choice([1, 2])
        return {"op": "add_mul_add", "inputs": inputs, "outputs": outputs, "activation": {"function": "relu"}}

    def dequantize(self) -> Json:
        dtype = self.random.choice([*BYTE_TYPES, "qsymm16"])
        return {"op": "dequantize", "inputs": [self.view(self.rows("f32", CHANNELS), dtype)]}

    def row_norm(self) -> Json:
        dtype = self.random.choice(FLOATS)
        return {"op": "mean_stddev_norm", "inputs": [self.view(self.rows(dtype, ROW_LENGTHS), dtype)]}

    def plane_norm(self) -> Json:
        dtype, layout = self.random.choice(FLOATS), self.random.choice(["nchw", "nhwc"])
        op = self.random.choice(["instance_norm"] * 4 + ["mean_variance"])
        return {"op": op, "layout": layout, "inputs": [self.view(self.images(dtype, layout), dtype)]}

    def case(self, number: int) -> Json:
        kinds = [self.unary, self.mul, self.complex_mul, self.add_mul_add, self.dequantize]
        case = self.random.choices([*kinds, self.row_norm, self.plane_norm], [4, 7, 1.5, 2, 0.5, 3, 4])[0]()
        first = case["inputs"][0]
        widens = any(a < b for other in case["inputs"] for a, b in zip(first["shape"][::-1], other["shape"][::-1]))
        if case["op"] not in ("dequantize", "mean_variance") and not widens and self.random.random() < 0.15:
            case["in_place"] = True
            first.pop("offset", None)
        shapes = ["x".join(map(str, tensor["shape"])) for tensor in case["inputs"][:2]]
        words = [f"{number:03}", case["op"], case.get("layout"), first["dtype"], *dict.fromkeys(shapes)]
        return {"name": "_".join(filter(None, words))} | case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--least", type=float, default=1e3, help="bytes in the largest tensor of a case")
    parser.add_argument("--most", type=float, default=3e8)
    arguments = parser.parse_args()
    drawer = Drawer(arguments.seed, arguments.least, arguments.most)
    cases = ",\n".join(json.dumps(drawer.case(number)) for number in range(arguments.cases))
    print(f'{{"cases": [\n{cases}\n]}}')


if __name__ == "__main__":
    main()
