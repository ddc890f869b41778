"""Turns a generated kernel into a case, with only the variables, functions and arguments that its code names."""
import math
import random
import re

import grammar
from case import LATER_MARK, LAUNCHES, Case
from generator import BYTES, substitute

INPUT_BYTES = 32768
HUGE_BYTES = 2**31  # offsets into such a buffer do not fit 32 bits


def names_in(text):
    return set(re.findall(r"(?<![.@\w])[A-Za-z_]\w*", text))


def with_declarations(table, text):
    """`text`, after the entries of `table` that it needs."""
    needed = names_in(text)
    for name, declaration in reversed(table.items()):
        if name in needed:
            text = f"{declaration}\n{text}"
            needed |= names_in(declaration)
    return text


def function_body(statements, start, end, variables):
    used = names_in(statements)
    observations = [text for name, text in grammar.OBSERVATIONS.items() if name in used]
    label = "finish:;\n" if "finish" in used else ""
    text = "\n".join([f"{statements}{label}uint sum = {start};", *observations, end])
    return with_declarations(variables, text)


def position_names(kernel):
    x, y, z = (f"(uint)(get_global_id({d}) - get_global_offset({d}))" if kernel.offset else f"(uint)get_global_id({d})"
               for d in range(3))
    dimensions = len(kernel.local)
    return {"x": x, "row": ["0u", y, f"{z} * (uint)get_global_size(1) + {y}"][dimensions - 1],
            "id": "x" if dimensions == 1 else "row * (uint)get_global_size(0) + x", "members": math.prod(kernel.local)}


def parameters_of(kernel, size):
    """The type and the argument of each parameter that a kernel may have."""
    items = math.prod(size)
    draw = random.Random(kernel.seed)

    def buffer(element, count, element_bytes=None, contents="words"):
        return (f"global {element}*", {"kind": "buffer", "bytes": count * (element_bytes or BYTES[element]),
                                       "contents": contents, "placement": kernel.placement})

    def scalar(element, choose):
        return (element, {"kind": "word", "values": [choose() % 2**32 for _ in range(LAUNCHES)]})

    record_bytes = 8 + 4 * kernel.names["fields"]
    table = {
        "in": buffer("const uint", INPUT_BYTES, 1),
        "table": ("constant uint*", buffer("uint", 256)[1]),
        "order": buffer("const uint", items, 4, "permutation"),
        **{name: buffer("uint", items) for name in ("result", "spare", "edge")},
        "exchange": buffer("uint", math.prod(kernel.local + kernel.groups)),
        **{name: buffer("uint", 16) for name in ("counters", "single")},
        **{name: buffer(kernel.names["T"], items * kernel.names["N"]) for name in ("vectors", "last")},
        **{name: buffer("uint", 2, contents="zeros") for name in ("locks", "latch")},
        "hops": buffer("uint", items + 256),
        "shifted": buffer(kernel.names["A"], items),
        "totals": buffer("ulong", 4),
        "bins": buffer("uint", 4),
        "marks": buffer("uint", 4),
        "lows": buffer("long", 2, 8),
        "charges": buffer("float", 4, 4, "whole floats"),
        "halves": buffer("ushort", items),
        "reals": buffer("float", items, 4),
        "records": buffer("Record", items, record_bytes),
        "given": ("Record", {"kind": "struct", "bytes": record_bytes, "contents": "words"}),
        "pairs": ("local uint*", {"kind": "local", "bytes": 8 * math.prod(kernel.local)}),
        "u0": scalar("uint", lambda: draw.randrange(48)),
        "u1": scalar("uint", lambda: draw.choice([draw.getrandbits(32), 0, 2**31]) - draw.randrange(40)),
        "small": scalar("int", lambda: draw.randrange(-20, 21)),
        **{name: scalar("uint", lambda: 0) for name in ("none", "idle")},
        **kernel.image_arguments,
    }
    canvas = table["canvas"][1] | {"size": [size[0], items // size[0], 1]}
    table |= {"canvas": ("write_only image2d_t", canvas), "board": ("read_write image2d_t", canvas)}
    for view in kernel.views:
        table[view.name] = table[view.name + "2"] = buffer(view.type, items * view.slots)
    return table


def indented(source):
    lines, depth = [], 0
    for line in filter(None, map(str.strip, source.splitlines())):
        lines.append("  " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"


def render(kernel):
    names = kernel.names | position_names(kernel)
    variables = {name: substitute(text, names) for name, text in grammar.VARIABLES.items()}
    helper, statements = map(str, kernel.tree.parts)
    if kernel.is_generic:
        statements = "if (idle * get_local_size(0) != 0) return;\n" + statements
    has_collectives = re.search(r"sub_group|\bwork_group_", statements)
    attribute = "__attribute__((intel_reqd_sub_group_size(@lanes))) " if has_collectives else ""
    code = f"{attribute}kernel void k{kernel.seed}(PARAMETERS) {{\n" \
           f"{function_body(statements, '0u', 'result[id] = sum;', variables)}\n}}"
    if "helper" in names_in(statements):
        body = function_body(helper, "operand + *outer", "*outer ^= sum;\nreturn sum * operand;", variables)
        code = f"uint helper(PARAMETERS, uint operand, uint* outer) {{\n{body}\n}}\n{code}"
    code = substitute(code, names)

    size = [local * groups - short for local, groups, short in zip(kernel.local, kernel.groups, kernel.shortfall)]
    used = names_in(code) | ({"counters"} if "TRACK" in code else set())
    parameters = {name: entry for name, entry in parameters_of(kernel, size).items() if name in used}
    for view in kernel.views:
        if view.aliased and {view.name, view.name + "2"} <= used:
            same = {"kind": "same", "as": list(parameters).index(view.name)}
            parameters[view.name + "2"] = (parameters[view.name][0], same)
    if kernel.has_huge_buffer:
        parameters["huge"] = ("global uint*", {"kind": "untouched", "bytes": HUGE_BYTES})
    code = code.replace("PARAMETERS", ", ".join(f"{type} {name}" for name, (type, _) in parameters.items()))
    code = substitute(with_declarations(grammar.DEFINITIONS, code.replace("ARGUMENTS", ", ".join(parameters))), names)
    code = LATER_MARK * kernel.is_later + code
    # Many kernels share a program.
    code = re.sub(rf"\b({'|'.join(grammar.DEFINITIONS)}|helper)\b", rf"\1_{kernel.seed}", code)
    return Case(f"k{kernel.seed}", indented(code), size, list(kernel.local) if kernel.gives_local else [],
                list(kernel.offset), {name: argument for name, (_, argument) in parameters.items()})
