"""torch.compile's back end: it fuses what surrounds each transform, and Inductor does the rest.

- _trace reads Dynamo's graph as _values, by way of _record and the rules of _aten.
- _merge joins transforms that are one.
- _descent and _ascent grow a _chain from each, through the views of a _route.
- _emit writes the fused operators into the graph, which goes on to _inductor.
- _breaks and _contraction keep the work between transforms in the graph, and short.
"""

import traceback
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch.fx import GraphModule, Node

from ... import _native
from ..._program import ELEMENT
from .._fusion import Fusion
from .._operator import Sizes
from ._ascent import Ascent
from ._breaks import mend_breaks
from ._chain import Chain, start
from ._contraction import keep_whole
from ._descent import Descent, End
from ._emit import Writer
from ._inductor import compile_graph
from ._merge import cancel_rolls, find_convolution, merge_axes, merge_views
from ._record import target_name
from ._trace import Trace
from ._values import Unsupported, Value

Job = tuple[int, str, Callable[[Writer], str]]  # where in the graph, its name, and what writes it

KINDS = ("c2c", "r2c", "c2r", "r2r", "filter", "real filter")
# These change the shape of a tensor that has been given out, and Dynamo's examples with it.
RESHAPING = {"as_strided_", "resize_", "resize_as_", "set_", "squeeze_", "unsqueeze_"}
RESHAPING |= {"swapaxes_", "swapdims_", "t_", "transpose_"}


def is_transform(node: Node) -> bool:
    name = target_name(node).removesuffix(".default")
    called = node.op in ("call_function", "call_method")
    return called and ("fft" in name or "stft" in name) and not name.endswith(("shift", "freq"))


def summary(task: Fusion) -> str:
    graph = task.graph
    parts = [f"{KINDS[graph.kind]} {'x'.join(str(axis.n) for axis in graph.axes)}"]
    if f := graph.frames:
        parts.append(f"frames of {f.size} every {f.hop}" + " with reflection" * f.reflect)
    for name, program in (("load", graph.load), ("turn", graph.turn), ("store", graph.store)):
        parts += [f"{name} {program}"] * (program != ELEMENT)
    return ", ".join(parts)


def write_convolution(value: Value, writer: Writer) -> str:
    writer.convolution(value)
    return f"fused {value.name} and its two transforms: a linear convolution"


def write_chain(
    top: Chain,
    above: str,
    bottom: Chain,
    ends: list[End],
    strides: Sizes,
    below: str,
    writer: Writer,
) -> str:
    task = writer.chain(top, bottom, ends, strides)
    members = sorted(top.members, key=lambda each: each.serial)
    names = ", ".join(dict.fromkeys(each.name for each in members if each.name))
    before = f"; it starts there, as {above}" if above else ""
    return f"fused {names}: {summary(task)}{before}; it ends there, as {below}"


def find_jobs(trace: Trace, report: list[str]) -> list[Job]:
    """Every chain grows down before any grows up, so that products go to the turns of filters."""
    taken: set[Value] = set()
    jobs: list[Job] = []
    bottoms = []
    for value in trace.values():
        if value.kind == "convolution":
            taken.add(value)
            jobs.append((value.position, value.name, partial(write_convolution, value)))
        elif value.kind == "fft" and value not in taken:
            try:
                bottoms.append(Descent(taken).descend(start(value)))
                taken.update(bottoms[-1][0].members)
            except Unsupported as why:
                report.append(f"left alone {value.name}: {why}")
    for bottom, ends, strides, below in bottoms:
        top, above = Ascent(taken).ascend(bottom)
        taken.update(top.members)
        job = partial(write_chain, top, above, bottom, ends, strides, below)
        jobs.append((min(end.value.position for end in ends), bottom.members[0].name, job))
    return jobs


def rewrite(module: GraphModule) -> list[str]:
    """Fuses in place, and tells what was fused and what was not."""
    report = [
        line
        for child in module.children()
        if isinstance(child, GraphModule)
        for line in rewrite(child)
    ]
    transforms = [node for node in module.graph.nodes if is_transform(node)]
    if not transforms:
        return report
    if reshaping := RESHAPING.intersection(map(target_name, module.graph.nodes)):
        return [*report, f"left alone a graph that calls {min(reshaping)}"]
    trace = Trace(module.graph)
    report += [
        f"left alone {n.name}: {trace.refusals[n]}" for n in transforms if n in trace.refusals
    ]
    merge_views(trace.values())
    for step, kind in ((merge_axes, "fft"), (cancel_rolls, "roll"), (find_convolution, "fft")):
        for value in trace.values():
            if value.kind == kind:
                step(value)
    if not any(target_name(node) == "_enter_dual_level" for node in trace.nodes):
        for node in trace.refusals:
            keep_whole(node)
    writer = Writer(module.graph, trace)
    for _, name, job in sorted(find_jobs(trace, report), key=lambda job: job[0]):
        try:
            report.append(job(writer))
        except Unsupported as why:
            report.append(f"left alone {name}: {why}")
    module.graph.lint()
    module.recompile()
    return report


def backend(
    module: GraphModule,
    inputs: Sequence[Any],
    mode: str | None = None,
    options: dict[str, Any] | None = None,
) -> Any:
    """`mode` and `options` are those of torch.compile, and mean what they do for Inductor."""
    mend_breaks()
    try:
        report = rewrite(module)
    except Exception as error:  # each replacement is whole or not made, so the graph is still right
        warnings.warn(f"Wingbeat failed to fuse a graph. Please report: {error!r}", stacklevel=1)
        module.recompile()
        report = [f"left alone the rest of a graph: {traceback.format_exc()}"]
    for line in report:
        _native.log(f"torch.compile: {line}")
    return compile_graph(module, inputs, mode, options)


mend_breaks()
# With an entry point, Dynamo registers the back end itself, and refuses a second of that name.
if "wingbeat" not in torch.compiler.list_backends():
    torch._dynamo.register_backend(backend, name="wingbeat")
