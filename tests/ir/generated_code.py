"""Prints the IR that generated-code.ll tests, which is too long to write out."""
import sys


def tree(name, depth, source):
    """A decision tree whose branches test `source`."""
    print(f"define void @{name}(ptr addrspace(1) %out, i32 %shared) {{")
    print("  %lane = call i32 @weft.lane()\n  br label %n1")
    for n in range(1, 2**depth):
        print(f"n{n}:\n  %c{n} = icmp ult i32 {source}, {n}\n  br i1 %c{n}, label %n{2 * n}, label %n{2 * n + 1}")
    for n in range(2**depth, 2 ** (depth + 1)):
        print(f"n{n}:\n  store i32 {n}, ptr addrspace(1) %out\n  br label %done")
    print("done:\n  ret void\n}")


def exits(name, count):
    """Work-items may leave before each of many steps."""
    print(f"define void @{name}(ptr addrspace(1) %out) {{\n  %lane = call i32 @weft.lane()\n  br label %n0")
    for n in range(count):
        print(f"n{n}:\n  store i32 {n}, ptr addrspace(1) %out\n  %c{n} = icmp eq i32 %lane, {n}")
        print(f"  br i1 %c{n}, label %n{count}, label %n{n + 1}")
    print(f"n{count}:\n  ret void\n}}")


def widths():
    tree("deep_tree", 8, "%lane")
    tree("shallow_tree", 4, "%lane")
    tree("uniform_tree", 8, "%shared")
    exits("early_exits", 80)
    print("declare i32 @weft.lane() memory(none)")


def chain():
    print("define void @chain(i32 %x) {")
    for n in range(20):
        print(f"n{n}:\n  %c{n} = icmp ult i32 %x, {n}\n  br i1 %c{n}, label %case{n}, label %n{n + 1}")
        print(f"case{n}:\n  ret void")
    print("n20:\n  ret void\n}")


def fields():
    """Fields 4 and 12 are always read. Each step may read field 8, which lies between them, and 16, which does not."""
    print("define void @fields(ptr addrspace(2) %record, i1 %c) {\nentry:")
    for offset in (4, 8, 12, 16):
        print(f"  %at{offset} = getelementptr i8, ptr addrspace(2) %record, i64 {offset}")
    print("  %first = load i32, ptr addrspace(2) %at4\n  br label %n0")
    for n in range(16):
        print(f"n{n}:\n  br i1 %c, label %read{n}, label %n{n + 1}\nread{n}:")
        print(f"  %inside{n} = load i32, ptr addrspace(2) %at8\n  %outside{n} = load i32, ptr addrspace(2) %at16")
        print(f"  br label %n{n + 1}")
    print("n16:\n  %last = load i32, ptr addrspace(2) %at12\n  ret void\n}")


def formula():
    print("define float @formula(float %x) {\n  %t0 = fmul float %x, %x")
    for n in range(1, 5000):
        print(f"  %t{n} = fmul float %t{n - 1}, %x")
    print("  %sum = fadd float %t4999, %t0\n  ret float %sum\n}")


{"widths": widths, "chain": chain, "fields": fields, "formula": formula}[sys.argv[1]]()
