"""Seeded programs with views, reused intermediates and writes in place, against eager mode."""

import os
import random

import pytest
import torch
import torch.nn.functional as F
from compiling import C, Compiled, R, check, draw

FIRST, COUNT = (int(os.environ.get(f"WINGBEAT_{k}", v)) for k, v in (("SEED", 0), ("GRAPHS", 60)))


class Program:
    """Grows line by line. Each line is tried, and dropped if PyTorch refuses it."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        torch.manual_seed(seed)
        self.inputs, self.lines, self.names = {}, [], []
        self.differentiate = seed % 3 > 0
        shape = [self.rng.randint(2, 7) for _ in range(self.rng.randint(1, 4))]
        self.names.append(self.input(shape))
        self.values = self.run(self.lines)
        for _ in range(self.rng.randint(1, 3)):
            for step in [self.other] * self.rng.randint(0, 4) + [self.transform]:
                self.attempt(step)
        for _ in range(self.rng.randint(0, 4)):
            self.attempt(self.other)
        self.results = [self.names[-1], *self.rng.sample(self.names, self.rng.random() < 0.3)]

    def input(self, shape, dtype=None):
        name = f"a{len(self.inputs)}"
        (self.inputs[name],) = draw((shape, dtype or self.rng.choice([R, C])))
        return name

    def run(self, lines):
        leaves = {k: x.clone().requires_grad_(self.differentiate) for k, x in self.inputs.items()}
        values = {name: x.clone() for name, x in leaves.items()}
        exec("\n".join(lines), {"torch": torch, "F": F}, values)
        if self.differentiate:
            sum(x.sum().real for x in values.values() if x.requires_grad).backward()
        return values

    def attempt(self, step):
        x = self.names[-1] if self.rng.random() < 0.85 else self.rng.choice(self.names)
        name = f"t{len(self.lines)}"
        line = step(x, list(self.values[x].shape))
        line = f"{line}; {name} = {x}" if line.startswith("pass;") else f"{name} = {line}"
        if "unfold" in str(self.lines) and ("pass;" in line or "_(" in line):
            return  # a write to a tensor that overlaps itself has no meaning
        try:
            values = self.run([*self.lines, line])
        except (RuntimeError, IndexError, TypeError):
            return
        y = values[name]
        if y.ndim and 0 < y.numel() < 5000 and y.abs().max() < 1e6:
            self.values = values
            self.lines.append(line)
            self.names.append(name)

    def transform(self, x, shape):
        rng = self.rng
        dims = getattr(self, "dims", None)
        if not dims or rng.random() < 0.3:
            dims = self.dims = rng.sample(range(-len(shape), 0), rng.randint(1, min(len(shape), 2)))
        real = not self.values[x].is_complex()
        names = ["rfftn", "rfftn", "fftn", "ihfftn"] if real else ["fftn", "ifftn", "irfftn"] * 2
        s = [rng.randint(2, 9) for _ in dims] if rng.random() < 0.3 else None
        norm = rng.choice([None, None, "ortho", "forward"])
        return f"torch.fft.{rng.choice([*names, 'hfftn'])}({x}, {s}, {dims}, {norm!r})"

    def other(self, x, shape):
        rng = self.rng
        dim = rng.choice([*getattr(self, "dims", []), rng.randrange(len(shape))]) % len(shape)
        n, lead = shape[dim], ":, " * dim
        a, b = sorted(rng.sample(range(n + 1), 2))

        def operand(dtype=None):
            twins = [k for k in self.names if list(self.values[k].shape) == shape]
            if not dtype and rng.random() < 0.25:
                return rng.choice(twins)
            own = [m if rng.random() < 0.7 else 1 for m in shape][rng.randrange(len(shape)) :]
            return self.input(own, dtype)

        def scatter():
            grown = [*shape[:dim], n + 3, *shape[dim + 1 :]]
            part = f"{x}[{lead}:{b}]", f"{x}[{lead}{a}:]"
            writes = f"z[{lead}:{b}] = {part[0]}; z[{lead}{a - n}:] = {part[1]}"
            return f"z = {x}.new_zeros({grown}); {writes}; t{len(self.lines)} = z"

        return rng.choice(
            [
                lambda: f"{x} {rng.choice('**+-')} {operand()}",
                lambda: f"{operand()} {rng.choice('**+-')} {x}",
                lambda: f"{x} * {operand()} + {operand()} * {operand()}",
                lambda: f"{x} / {operand(rng.choice([R, C]))}",
                lambda: rng.choice([f"{x} * 0.5", f"2j * {x}", f"1 - {x}", f"-{x}", f"{x} / 3"]),
                lambda: x + rng.choice([".conj()", ".real", ".imag", ".abs() ** 2", ".square()"]),
                lambda: f"({x} + {operand(C)}).abs()",
                lambda: (
                    x + rng.choice([".contiguous()", ".clone()", ".sin()", ".to(torch.cdouble)"])
                ),
                lambda: (
                    f"torch.view_as_real({x})" + rng.choice(["", ".pow(2).sum(-1)", "[..., 1]"])
                ),
                lambda: f"torch.where({self.input(shape[-1:], R)} > 0, {x}, 0)",
                lambda: f"{x}.masked_fill({self.input(shape, R)} > 0, 0)",
                lambda: f"torch.fft.ifftshift(torch.fft.fftshift({x}) * {operand()})",
                lambda: f"{x}.roll({rng.randint(-9, 9)}, {dim})",
                lambda: f"torch.fft.{rng.choice(['', 'i'])}fftshift({x}, {dim})",
                lambda: f"{x}[{lead}{a}:{b}]",
                lambda: f"{x}[{lead}{a}]",
                lambda: f"torch.cat([{x}[{lead}{b - 1}:], {x}[{lead}:{a + 1}]], {dim})",
                lambda: f"torch.cat([{x}[{lead}{a}:], {x}[{lead}:{a}]], {dim})",
                lambda: f"F.pad({x}, {[0, 0] * (len(shape) - 1 - dim) + [a - 1, b - 2]})",
                lambda: f"F.pad({x}, {[a, b - 1]}, 'reflect')",
                lambda: f"{x}.unfold({dim}, {b}, {rng.randint(1, 3)})",
                lambda: (
                    f"F.pad({x}, {[a, b - 1]}, {rng.choice(['reflect', 'constant'])!r})"
                    f".unfold(-1, {b}, {rng.randint(1, 3)})"
                ),
                lambda: f"{x}.permute({rng.sample(range(len(shape)), len(shape))})",
                lambda: f"{x}.transpose({dim}, -1)",
                lambda: x + rng.choice([f".unsqueeze({dim})", ".flatten(0, 1)", ".flatten(-2)"]),
                lambda: f"{x}.unflatten({dim}, (2, -1))",
                lambda: f"{x}.{rng.choice(['mul_', 'add_'])}({operand()})",
                lambda: f"{x}.{rng.choice(['mul_(3)', 'neg_()', 'sin_()'])}",
                lambda: f"pass; {x}[{lead}{a}:{b}] {rng.choice(['= 0', '*= 2', '= 1.5'])}",
                lambda: f"pass; {x}[{lead}{a}] = 0",
                lambda: f"pass; {rng.choice(self.names)}.mul_(2)",
                scatter,
            ]
        )()

    def source(self):
        body = "".join(f"    {line}\n" for line in self.lines)
        return f"def f({', '.join(self.inputs)}):\n{body}    return {', '.join(self.results)},\n"


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_random_graph(seed, device):
    program, scope = Program(seed), {"torch": torch, "F": F}
    print(program.source(), {name: (x.shape, x.dtype) for name, x in program.inputs.items()})
    exec(program.source(), scope)
    arguments = scope["f"], list(program.inputs.values()), device, program.differentiate
    options = {"fullgraph": True, "dynamic": seed % 10 == 9}
    compiled = Compiled(scope["f"], **options)
    try:
        check(*arguments, compiled)
    except Exception:
        print(*compiled.report, sep="\n")
        torch.compiler.reset()
        try:
            check(*arguments, Compiled(scope["f"], fuse=False, **options))
        except Exception as error:
            if "run" not in compiled.forward:
                pytest.skip(f"PyTorch cannot compile it without us either: {error!r:.80}")
        raise
