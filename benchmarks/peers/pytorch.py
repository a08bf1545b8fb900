"""PyTorch on CUDA as a peer, eager or through torch.compile. Its times include Python's dispatch."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from cases import Case, Unsupported
from torch import Tensor
from torch.nn import functional

Function = Callable[..., Tensor]

UNARY = ("rsqrt", "exp", "neg", "sin", "abs", "log", "round")


def cuda_device(name: str) -> torch.device | None:
    """The CUDA device that is the OpenCL device of this name."""
    indices = (i for i in range(torch.cuda.device_count()) if torch.cuda.get_device_name(i) == name)
    return next((torch.device("cuda", i) for i in indices), None)


def activated(function: Function, case: Case) -> Function:
    if case.activation == "identity":
        return function
    a, b = (case.fields["activation"].get(key, 0) for key in "ab")
    activations: dict[str, Function] = {
        "relu": torch.relu,
        "bounded_relu": lambda x: x.clamp(0, a),
        "lu_bounded_relu": lambda x: x.clamp(b, a),
        "leaky_relu": lambda x: functional.leaky_relu(x, a),
        "linear": lambda x: a * x + b,
        "abs": torch.abs,
        "square": torch.square,
        "sqrt": torch.sqrt,
        "logistic": torch.sigmoid,
        "tanh": lambda x: a * torch.tanh(b * x),
        "soft_relu": functional.softplus,
        "elu": lambda x: functional.elu(x, a),
        "hard_swish": functional.hardswish,
        "swish": functional.silu if a == 1 else lambda x: x * torch.sigmoid(a * x),
        "gelu": functional.gelu,
    }
    activation = activations[case.activation]
    return lambda *inputs: activation(function(*inputs))


def instance_norm(fields: dict[str, Any], x: Tensor) -> Function:
    gamma, beta, epsilon = fields.get("gamma", 1), fields.get("beta", 0), fields.get("epsilon", 1e-12)
    weight, bias = (None if (gamma, beta) == (1, 0) else x.new_full([x.shape[1]], it) for it in (gamma, beta))
    return lambda x: functional.instance_norm(x, weight=weight, bias=bias, eps=epsilon)


def translate(case: Case, inputs: list[Tensor]) -> tuple[Function, list[Tensor], Function]:
    """The call to time, its arguments, and what turns its result into the case's output, off the clock."""
    fields, op, x = case.fields, case.fields["op"], inputs[0]
    unchanged: Function = torch.Tensor.detach
    if op in UNARY:
        return getattr(torch, op), inputs, unchanged
    if op == "mean_stddev_norm":
        row, epsilon = x.shape[-1:], fields.get("epsilon", 1e-8)
        return lambda x: functional.layer_norm(x, row, eps=epsilon), inputs, unchanged
    if op == "instance_norm":
        x = x.reshape(-1, *x.shape[-3:])
        if fields.get("layout") != "nhwc":
            return instance_norm(fields, x), [x], unchanged
        x = x.permute(0, 3, 1, 2)
        return instance_norm(fields, x), [x], lambda y: y.permute(0, 2, 3, 1)
    if op == "mul":
        scale = fields.get("scale", 1)
        return activated(torch.mul if scale == 1 else lambda a, b: a * b * scale, case), inputs, unchanged
    if op == "add_mul_add":
        return activated(lambda a, b, m, c: torch.addcmul(c, a + b, m), case), inputs, unchanged
    if op == "complex_mul" and case.activation == "identity":
        return torch.mul, [torch.view_as_complex(it) for it in inputs], torch.view_as_real
    raise Unsupported(f"this {op} has no counterpart here")


class PyTorch:
    def __init__(self, device: torch.device, compiled: bool) -> None:
        self.device = device
        self.compiled = compiled
        self.wait = torch.get_device_module(device).synchronize

    def configure(self, case: Case) -> float:
        if any(tensor["dtype"] not in ("f32", "f16") for tensor in case.fields["inputs"]):
            raise Unsupported("only f32 and f16 are compared")
        inputs = [torch.from_numpy(np.load(path)).to(self.device) for path in case.inputs]
        function, self.arguments, self.as_output = translate(case, inputs)
        self.wait(self.device)
        began = time.perf_counter()
        self.function = function
        if self.compiled:
            torch.compiler.reset()  # Or cases that share code would use up its limit of recompilations.
            self.function = torch.compile(lambda *inputs: function(*inputs), dynamic=False, fullgraph=True)
        return time.perf_counter() - began

    @torch.inference_mode()
    def time(self, calls: int) -> float:
        function, arguments = self.function, self.arguments
        began = time.perf_counter()
        try:
            for _ in range(calls):
                function(*arguments)
        except (RuntimeError, ValueError) as error:
            raise Unsupported(str(error).splitlines()[0]) from error
        self.wait(self.device)
        return time.perf_counter() - began

    @torch.inference_mode()
    def output(self) -> np.ndarray:
        return self.as_output(self.function(*self.arguments)).contiguous().cpu().numpy()
