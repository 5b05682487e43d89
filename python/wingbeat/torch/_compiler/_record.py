"""Runs one node of Dynamo's graph on fake tensors, to see which of ATen's operators it calls."""

from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch._subclasses.fake_tensor import FakeTensor, unset_fake_temporarily
from torch.fx import Node, map_arg
from torch.fx.experimental.symbolic_shapes import free_unbacked_symbols
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from .._operator import dense, hint
from ._values import Unsupported

SYMBOLS = (torch.SymInt, torch.SymFloat, torch.SymBool)


def example(node: Node) -> Any:
    return node.meta.get("example_value")


def tensors_in(tree: Any) -> list[Tensor]:
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, Tensor)]


def is_plain(x: Any) -> bool:
    """Not a subclass, a wrapper of torch.func, or of a size that depends on data."""
    if not isinstance(x, Tensor):
        return not (isinstance(x, SYMBOLS) and free_unbacked_symbols(x))
    if type(x) is not FakeTensor or torch._C._functorch.is_functorch_wrapped_tensor(x):
        return False
    return x.layout == torch.strided and not x.is_quantized and not free_unbacked_symbols(x)


def target_name(node: Node) -> str:
    return node.target if isinstance(node.target, str) else getattr(node.target, "__name__", "")


def function_of(node: Node) -> Any:
    """What a node calls, if that is all that it does: users' code may have its own gradient."""
    target = node.target
    if node.op == "call_method":
        return lambda x, *args, **kwargs: getattr(x, target)(*args, **kwargs)
    if node.op != "call_function" or isinstance(target, torch._ops.HigherOrderOperator):
        return None
    if getattr(target, "namespace", "") == "wingbeat":
        return stand_in(target)
    module = (getattr(target, "__module__", "") or "").split(".")[0]
    return target if module in ("torch", "_operator", "builtins", "math") else None


def stand_in(ours: Any) -> Any:
    """PyTorch's function with the meaning of one of wingbeat.torch."""
    name = ours.__name__.removesuffix(".default")
    if name == "stft":
        return lambda *args: torch.stft(*args, return_complex=True)
    return getattr(torch.fft, name, ours)


def blank(x: Tensor) -> Tensor:
    """A new tensor with the same layout."""
    new = torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device=x.device)
    new = new.conj() if x.is_conj() else new
    return torch._neg_view(new) if x.is_neg() else new


def storage(x: Tensor) -> int:
    return int(x.untyped_storage()._cdata)


@lru_cache(maxsize=256)
def eager_strides(op: Any, device: Any, shape: Any, strides: Any, dims: Any, last: Any) -> Any:
    dtype = torch.float32 if op is torch.ops.aten._fft_r2c.default else torch.complex64
    with unset_fake_temporarily():
        x = torch.zeros(torch.Size(shape).numel(), dtype=dtype, device=device)
        return op(x.as_strided(shape, strides), dims, 0, last).stride()


def transform(op: Any, x: Tensor, dims: list[int], power: int, last: Any) -> Tensor:
    """The result of a transform, with its axes in the order that eager mode leaves them in.

    PyTorch's predictions of that order can be wrong, and in 2.11 can even overlap. So we ask the
    real operator, on a tensor of 2 points along each axis.
    """
    shape, dtype = list(x.shape), x.dtype.to_complex()
    small = tuple(min(hint(n), 2) for n in x.shape)
    if op is torch.ops.aten._fft_c2r.default:
        shape[dims[-1]], dtype, last = last, x.dtype.to_real(), small[dims[-1]]
    elif op is torch.ops.aten._fft_r2c.default and last:
        shape[dims[-1]] = shape[dims[-1]] // 2 + 1
    steps = [
        s * bool(hint(own)) for s, own in zip(dense(small, x.stride()), x.stride(), strict=True)
    ]
    is_plain_rows = list(dims) == [x.ndim - 1] and tuple(steps) == dense(small)
    order = (
        steps
        if is_plain_rows
        else eager_strides(op, x.device, small, tuple(steps), tuple(dims), last)
    )
    return torch.empty_strided(shape, dense(shape, order), dtype=dtype, device=x.device)


class Call(NamedTuple):
    op: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any
    like: Any  # the result as it was then, before any transpose_

    @property
    def name(self) -> str:
        """The same in place and out of place."""
        return str(self.op.__name__).split(".")[0].removesuffix("_")


class Recording(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, node: Node, examples: dict[Node, Any]) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self.written: set[int] = set()  # storages
        self.given = {each: examples[each] for each in node.all_input_nodes}
        function = function_of(node)
        if not function or not all(map(is_plain, tree_leaves([example(node), self.given]))):
            raise Unsupported("we cannot look into it")
        self.given = tree_map_only(Tensor, blank, self.given)
        args, kwargs = map_arg((node.args, node.kwargs), self.given.__getitem__)
        try:
            with self:
                self.result = function(*args, **kwargs)
        except Exception as error:
            raise Unsupported(f"tracing it raised {type(error).__name__}") from error
        ours, theirs = (
            [(x.shape, x.dtype, x.device) for x in tensors_in(each)]
            for each in (self.result, example(node))
        )
        if ours != theirs:
            raise Unsupported("it gave another result when traced")

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        for i, argument in enumerate(op._schema.arguments):
            if argument.alias_info and argument.alias_info.is_write:
                target = args[i] if i < len(args) else kwargs.get(argument.name)
                self.written.update(map(storage, tensors_in(target)))
        if op.__name__ in ("_fft_c2c.default", "_fft_r2c.default", "_fft_c2r.default"):
            result = transform(op, *args)
        else:
            result = op(*args, **kwargs)
        if op.namespace != "prim" and tensors_in(result):
            self.calls.append(Call(op, args, kwargs, result, tree_map_only(Tensor, blank, result)))
        return result
