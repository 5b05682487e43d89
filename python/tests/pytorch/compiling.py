"""Compares compiled functions with eager mode. What we do not fuse goes to aot_eager, which is
much quicker to compile with than Inductor."""

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch.aot_autograd import make_boxed_func
from torch._functorch.partitioners import min_cut_rematerialization_partition
from wingbeat.torch._compiler import rewrite

R, C = torch.float64, torch.complex128


class Compiled:
    """A function, with the report of its rewriting and the operators that are left to run."""

    def __init__(self, function, fuse=True, **options):
        self.fuse = fuse
        self.report, self.forward, self.backward, self.graphs = [], [], [], 0
        self.call = torch.compile(function, backend=self.backend, **options)

    def backend(self, module, inputs):
        results = len(module.graph.output_node().args[0])

        def noting(names, count=None):
            def compiler(graph, _):
                needed = set(graph.graph.output_node().args[0][:count])
                for node in reversed(graph.graph.nodes):
                    if node in needed and node.op == "call_function":
                        needed.update(node.all_input_nodes)
                        names.append(node.target.__name__.split(".")[0])
                return make_boxed_func(graph.forward)

            return compiler

        self.report += rewrite(module) if self.fuse else []
        self.graphs += 1
        return aot_autograd(
            fw_compiler=noting(self.forward, results),
            bw_compiler=noting(self.backward),
            partition_fn=min_cut_rematerialization_partition,
            keep_inference_input_mutations=True,
        )(module, inputs)

    def unfused(self):
        """The operators that move data, forward, other than ours."""
        views = {"view", "_unsafe_view", "permute", "transpose", "t", "slice", "select", "expand"}
        views |= {"unsqueeze", "squeeze", "alias", "view_as_real", "view_as_complex", "detach"}
        return sorted(set(self.forward) - views - {"run", "getitem", "split_with_sizes"})


def draw(*specs):
    """Tensors for (shape, type) pairs. They stay away from 0, so that they can be divided by."""
    tensors = [torch.randn(shape, dtype=dtype) for shape, dtype in specs]
    return [x + x.sgn() / 2 for x in tensors]


def outcome(function, inputs, device, differentiate):
    """The results, what is left in the inputs, and the gradients of a fixed sum of the results."""
    leaves = [x.to(device, copy=True) for x in inputs]
    leaves = [x.requires_grad_(differentiate and x.dtype != torch.bool) for x in leaves]
    given = [x.clone() for x in leaves]
    results = function(*given)
    results = list(results) if isinstance(results, tuple) else [results]
    loss = 0
    for y in results:
        ramp = torch.arange(y.numel(), device=device).reshape(y.shape).to(y.dtype.to_real())
        loss = loss + (y * (ramp.cos() + (1j * ramp.sin() if y.is_complex() else 0))).real.sum()
    wanted = [x for x in leaves if x.requires_grad]
    gradients = []
    if wanted and loss.requires_grad:
        gradients = torch.autograd.grad(loss, wanted, allow_unused=True, materialize_grads=True)
    return results, given, list(gradients)


def layout(tensors):
    """The strides that mean something, and which tensors share memory."""
    strides = list(map(strides_of, tensors))
    memory = [x.untyped_storage().data_ptr() for x in tensors]
    return strides, [memory.index(each) for each in memory]


def assert_close(actual, expected, tolerance=None):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.dtype == torch.bool:
        return torch.testing.assert_close(actual.cpu(), expected.cpu())
    tolerance = tolerance or {8: 1e-10, 4: 2e-5, 2: 2e-2}[actual.dtype.to_real().itemsize]
    a, b = (x.detach().cpu().to(C) for x in (actual, expected))
    largest = max(b.abs().max().item(), 1) if b.numel() else 1
    torch.testing.assert_close(a, b, rtol=0, atol=tolerance * largest)


def check(function, inputs, device, differentiate=True, compiled=None, tolerance=None):
    """Values are those of the CPU, since cuFFT's C2R differs on spectra that are not Hermitian."""
    compiled = compiled or Compiled(function, fullgraph=True)
    actual = outcome(compiled.call, inputs, device, differentiate)
    expected = outcome(function, inputs, "cpu", differentiate)
    for ours, theirs in zip(actual, expected, strict=True):
        for a, b in zip(ours, theirs, strict=True):
            assert_close(a, b, tolerance)
    if device != "cpu":
        expected = outcome(function, inputs, device, False)
    assert layout(actual[0] + actual[1]) == layout(expected[0] + expected[1])
    return compiled


def strides_of(x):
    return [s for n, s in zip(x.shape, x.stride(), strict=True) if n > 1]
