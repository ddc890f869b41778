"""Derives a kernel and its launch from a seed, by the rules of grammar.py."""
import math
import random
import re
from dataclasses import dataclass, replace

import grammar
import images

FEATURES = ["loops", "jumps", "indices", "builtins", "division", "narrow", "long", "float", "vectors", "loads", "rows",
            "stores", "arrays", "structs", "atomics", "images", "pointers", "helper", "groups", "local", "barriers",
            "arithmetic", "walks", "sums", "paths", "volatile", "tiles"]
# These need OpenCL C 3.0.
LATER_FEATURES = ["halves", "bits", "generic", "variables", "ordered", "boards", "collectives", "short groups"]
# A program has one dialect, so a run of this many seeds has too.
KERNELS_PER_PROGRAM = 20
COMMON_FEATURES = {"loops", "jumps", "indices", "loads", "stores", "barriers", "tiles"}
KERNEL_ONLY = {"helper", "local"}
BYTES = {"uchar": 1, "ushort": 2, "uint": 4, "ulong": 8}
MAX_ROW = 256  # the grammar indexes by x without a test
MAX_ITEMS = 768
MAX_EXPRESSION_DEPTH = 4
MAX_STATEMENT_DEPTH = 3
OFFSETS = [1, 3, 16, 19, 2**31 - 7, 2**32 - 5, 2**40 + 2]
# Each gives every work-item a number of its own below `items`.
OWNERS = ["id", "id", "id", "(items - 1u - id)", "order[id]", "((id + u0) % items)", "min(id, items - 1u)"]


@dataclass(frozen=True, eq=False)
class Node:
    symbol: str
    parts: tuple  # of text and nodes

    def __str__(self):
        return "".join(map(str, self.parts))


@dataclass(frozen=True)
class View:
    """A buffer in which each work-item owns `slots` elements, and a second argument that may be the same buffer."""
    name: str
    type: str
    slots: int
    index: str
    owner: str
    by_rows: bool
    aliased: bool


@dataclass(frozen=True)
class Kernel:
    seed: int
    tree: Node  # the helper's statements, then the kernel's
    names: dict  # what each @name stands for throughout
    views: list
    image_arguments: dict
    local: tuple
    groups: tuple
    offset: tuple
    gives_local: bool
    placement: str
    has_huge_buffer: bool
    is_generic: bool
    is_later: bool
    shortfall: tuple  # of the last group along each dimension


@dataclass(frozen=True)
class Scope:
    expression_depth: int = 0
    statement_depth: int = 0
    counters: tuple = ()
    exits: tuple = ()
    in_helper: bool = False


class Generator:
    def __init__(self, seed):
        self.seed = seed
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.features = {"core"} | {name for name in FEATURES if self.chance(0.4 if name in COMMON_FEATURES else 0.17)}
        self.is_later = seed // KERNELS_PER_PROGRAM % 3 == 2
        if self.is_later:
            self.features |= {name for name in LATER_FEATURES if self.chance(0.35)}
        if "collectives" in self.features:
            self.features.add("barriers")
        # Only a small kernel with a loop of pure arithmetic, on rows of 32, runs as two vectors of 16.
        self.is_small = self.chance(0.15)
        self.serial = 0
        self.views = [self.view(name) for name in ("a", "b")[:self.pick([1, 1, 2])]]
        image_names, self.image_arguments = images.choose(self.random, self.is_later)
        self.names = self.kernel_names() | image_names

    def chance(self, share):
        return self.random.random() < share

    def kernel(self):
        helper = self.statements("S", 2, Scope(statement_depth=1, exits=("return $E;",), in_helper=True))
        count = self.pick([1, 2] if self.is_small else [2, 3, 4, 5])
        scope = Scope(statement_depth=int(self.is_small))
        together = self.statements("G", min(count, 4) if "barriers" in self.features else 0, scope)
        scope = replace(scope, exits=("return;", "goto finish;"))
        apart = self.statements("S", self.pick([0, 1]) if together.parts else count, scope)
        if self.is_small:
            loop = self.fill("S", self.pick(grammar.EFFECTS["arithmetic"]) + "\n", scope)
            apart = Node("List", (loop, *apart.parts))
        local, groups = self.geometry()
        return Kernel(
            self.seed, Node("Program", (helper, Node("Kernel", (together, apart)))), self.names, self.views,
            self.image_arguments, local, groups,
            offset=tuple(self.pick(OFFSETS) for _ in local) if self.chance(0.3) else (),
            gives_local=bool(self.features & {"groups", "local", "barriers", "short groups"}) or self.chance(0.5),
            placement=self.pick(["device"] * 4 + ["page-start", "page-end"] + ["svm", "system"] * self.is_later),
            has_huge_buffer=self.chance(0.05),
            is_generic=self.is_small and self.chance(0.03), is_later=self.is_later,
            shortfall=tuple(self.random.randrange(side) if "short groups" in self.features and count > 1 else 0
                            for side, count in zip(local, groups)))

    def geometry(self):
        # Many small groups, or long rows along y and z, let the lanes lie in other ways than along x.
        style = "rows" if self.is_small else self.pick(["rows", "rows", "rows", "small groups", "small groups", "box"])
        while True:
            dimensions = self.pick([1, 1, 2, 2, 3])
            local = [self.pick([32, 64] if self.is_small else [1, 2, 3, 7, 12, 16, 16, 17, 24, 32, 32, 33, 48, 64])]
            local += [self.pick([1, 2, 3] if local[0] > 3 else [1, 5, 16, 19]) for _ in range(dimensions - 1)]
            groups = [self.pick([1, 2, 3]) for _ in local]
            if style == "small groups":
                local = [self.pick([1, 2, 3, 4, 5, 8, 16] if axis == 0 else [1, 1, 2, 4]) for axis in range(dimensions)]
                groups[self.random.randrange(dimensions)] = self.pick([4, 5, 8, 11, 16, 19, 32, 37])
            elif style == "box":
                local = [self.pick([1, 2, 4, 5, 8, 16]) for _ in range(max(dimensions, 2))]
                groups = [self.pick([1, 2, 3, 4]) for _ in local]
            if 12 <= math.prod(local + groups) <= MAX_ITEMS and local[0] * groups[0] <= MAX_ROW:
                return tuple(local), tuple(groups)

    def view(self, name):
        return View(name, self.pick(["uint", *BYTES]), self.pick([1, 1, 2, 3, 4, 4, 5, 8, 17]),
                    self.pick(["uint", "int", "size_t"]), self.pick(OWNERS), self.chance(0.4), self.chance(0.3))

    def kernel_names(self):
        element = self.pick(["uint", *BYTES])
        return {"T": element, "S": element[1:], "N": self.pick([2, 2, 3, 3, 4, 4, 4, 8, 16]),
                "A": self.pick(["uint", *BYTES]), "length": self.pick([2, 5, 8, 8, 13, 40, 300]),
                "fields": self.pick([1, 2, 3, 6, 35]), "Tile": self.pick(["uint", *BYTES]),
                "combine": self.pick(["sub", "max", "or", "xor"]), "lanes": self.pick([8, 8, 16, 32])}

    def pattern_names(self):
        """What each @name stands for within one pattern."""
        element = self.pick(list(BYTES))
        view = self.pick(self.views)
        pointers = self.random.sample([view.name, view.name + "2"], 2) if self.chance(0.3) else [view.name] * 2
        owner = f"({view.index}){view.owner}"
        lanes = [f"{self.random.randrange(self.names['N']):x}" for _ in range(self.names["N"])]
        return {
            "t": element, "s": element[1:], "n": self.pick([2, 3, 4, 8]), "axis": self.pick([0, 1, 2]),
            "shift": self.pick([1, 2, 3, 4, 5, 28]), "divisor": self.pick([2, 3, 7, 16, 24, 32, 48]),
            "small": self.pick([-3, -1, 1, 2, 3, 4, 16]), "rounding": self.pick(["", "_rte", "_rtz", "_rtp", "_rtn"]),
            "lane": lanes[0], "swizzle": "s" + "".join(lanes), "channel": self.pick("xyzw"),
            "trips": self.pick([3, 24, 70, 96, 97, 200, 400]),
            "update": self.pick(["add", "sub", "max", "or", "xor"]),
            "bound": self.pick(["add", "min", "max"]), "scan": self.pick(["inclusive", "exclusive"]),
            "order": self.pick(["relaxed", "relaxed", "acq_rel", "seq_cst"]),
            "view": pointers[0], "twin": pointers[1], "index": view.index, "slots": view.slots,
            "first": owner if view.by_rows else f"{owner} * {view.slots}",
            "step": f"({view.index})items" if view.by_rows else "1",
        }

    def statements(self, symbol, count, scope):
        return Node("List", tuple(self.expand(symbol, scope) for _ in range(count)))

    def pick_by_feature(self, table, scope):
        features = [name for name in table if name in self.features and not (scope.in_helper and name in KERNEL_ONLY)]
        return self.pick(table[self.pick(features)]) if features else self.pick(table["leaves"])

    def expand(self, symbol, scope):
        if symbol in grammar.EXPRESSIONS:
            table = grammar.EXPRESSIONS[symbol]
            ends = scope.expression_depth >= MAX_EXPRESSION_DEPTH or self.chance(0.3 + 0.17 * scope.expression_depth)
            pattern = self.pick(table["leaves"]) if ends else self.pick_by_feature(table, scope)
            return self.fill(symbol, pattern, replace(scope, expression_depth=scope.expression_depth + 1))
        if symbol in grammar.BLOCKS:
            return self.fill(symbol, self.pick(grammar.BLOCKS[symbol]), scope)
        if symbol == "Counter":
            return self.fill("U" if not scope.counters else symbol, self.pick(scope.counters or ("u0",)), scope)
        if symbol == "Leave":
            return self.fill(symbol, self.pick(scope.exits or ("",)), scope)
        if symbol == "Call":
            return self.fill(symbol, "helper(ARGUMENTS, $E, &$V)", scope)
        if symbol == "G" and self.chance(0.3):
            return Node(symbol, (self.expand("S", replace(scope, statement_depth=scope.statement_depth + 1)),))
        control, effects = (grammar.CONTROL, grammar.EFFECTS)
        if symbol == "G":
            control, effects = grammar.GROUP_CONTROL, grammar.GROUP_EFFECTS
        nests = self.chance(0.45 * (1 - scope.statement_depth / MAX_STATEMENT_DEPTH) ** 1.5
                            if scope.statement_depth < MAX_STATEMENT_DEPTH else 0)
        pattern = self.pick_by_feature(control if nests else effects, scope)
        return self.fill(symbol, pattern + "\n", replace(scope, statement_depth=scope.statement_depth + 1))

    def fill(self, symbol, pattern, scope):
        inner = scope
        if "#" in pattern:
            self.serial += 1
            inner = replace(scope, counters=scope.counters + (f"i{self.serial}",) * ("i#" in pattern),
                            exits=scope.exits + (f"goto done{self.serial};",) * ("done#" in pattern))
            pattern = pattern.replace("#", str(self.serial))
        if "@" in pattern:
            pattern = substitute(pattern, self.names | self.pattern_names())
        parts = re.split(r"\$([A-Za-z]+)", pattern)
        parts[1::2] = [self.expand(name, inner if name in grammar.BLOCKS else scope) for name in parts[1::2]]
        return Node(symbol, tuple(parts))


def substitute(text, names):
    return re.sub(r"@([A-Za-z]+)", lambda match: str(names[match[1]]), text)


def generate(seed):
    return Generator(seed).kernel()
