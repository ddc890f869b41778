"""Makes a failing kernel smaller. Every step stays within the grammar, so the result stays defined."""
from dataclasses import replace

from generator import Node

# What may stand for any node of a symbol.
SIMPLEST = {"S": "", "G": "", "Leave": "", "Block": "{}", "Body": "{}", "GroupBlock": "{}", "K": "1u", "V": "v1",
            "U": "u0", "Agreed": "u0", "L": "id", "W": "(ulong)id", "I": "sx", "Index": "x", "Slot": "0u", "E": "id",
            "Q": "(ulong)id", "F": "1.0f", "X": "vec", "C": "1"}
# The other symbols that may stand for it.
NARROWER = {"G": {"S"}, "Body": {"Block"}, "Agreed": {"U", "K"}, "U": {"K"}, "L": {"U"}, "Slot": {"E", "L", "U"},
            "E": {"L", "U", "V"}}


def descendants(node, path=()):
    for index, part in enumerate(node.parts):
        if isinstance(part, Node):
            yield path + (index,), part
            yield from descendants(part, path + (index,))


def with_node(tree, path, node):
    if not path:
        return node
    parts = list(tree.parts)
    parts[path[0]] = with_node(parts[path[0]], path[1:], node)
    return Node(tree.symbol, tuple(parts))


def smaller_nodes(node):
    """One that was lifted out of the scope of a counter or label does not compile, and so is passed over."""
    if node.symbol not in SIMPLEST:
        return []
    allowed = {node.symbol} | NARROWER.get(node.symbol, set())
    # Their text is kept as it is, but they now answer to the rules of the place.
    lifted = [Node(node.symbol, inner.parts) for _, inner in descendants(node) if inner.symbol in allowed]
    candidates = {str(other): other for other in [Node(node.symbol, (SIMPLEST[node.symbol],)), *lifted]}
    return [candidates[text] for text in sorted(candidates, key=len) if len(text) < len(str(node))]


def simpler_launches(kernel):
    changes = [{"is_generic": False}, {"has_huge_buffer": False}, {"placement": "device"}, {"offset": ()},
               {"groups": (1,) * len(kernel.groups)},
               {"local": kernel.local[:1], "groups": kernel.groups[:1], "offset": kernel.offset[:1]},
               {"views": [replace(view, aliased=False) for view in kernel.views]}]
    return [change for change in changes if replace(kernel, **change) != kernel]


def shrink(kernel, still_fails):
    """Takes steps for which `still_fails` holds, until there is none."""
    while True:
        before = kernel
        position = 0
        while position < len(nodes := list(descendants(kernel.tree))):
            path, node = nodes[position]
            candidates = (replace(kernel, tree=with_node(kernel.tree, path, other)) for other in smaller_nodes(node))
            smaller = next(filter(still_fails, candidates), None)
            kernel = smaller or kernel
            position += not smaller
        while simpler := next(filter(still_fails, (replace(kernel, **c) for c in simpler_launches(kernel))), None):
            kernel = simpler
        if kernel is before:
            return kernel
