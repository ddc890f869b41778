"""Chooses a kernel's images and sampler, such that every read has one exact result."""

ORDERS = {"R": (0x10B0, 1), "RG": (0x10B2, 2), "RGBA": (0x10B5, 4)}
LATER_ORDERS = {"sRGBA": (0x10C1, 4)}
# The channel type's code and bytes, its contents, and how a read becomes a uint4.
TYPES = {
    "UNSIGNED_INT8": (0x10DA, 1, "words", "read_imageui({})"),
    "UNSIGNED_INT16": (0x10DB, 2, "words", "read_imageui({})"),
    "UNSIGNED_INT32": (0x10DC, 4, "words", "read_imageui({})"),
    "SIGNED_INT8": (0x10D7, 1, "words", "as_uint4(read_imagei({}))"),
    "SIGNED_INT16": (0x10D8, 2, "words", "as_uint4(read_imagei({}))"),
    "UNORM_INT8": (0x10D2, 1, "words", "convert_uint4_rte(read_imagef({}) * 255.0f)"),
    "UNORM_INT16": (0x10D3, 2, "words", "convert_uint4_rte(read_imagef({}) * 65535.0f)"),
    "HALF_FLOAT": (0x10DD, 2, "whole halves", "as_uint4(read_imagef({}) + 0.0f)"),
    "FLOAT": (0x10DE, 4, "whole floats", "as_uint4(read_imagef({}) + 0.0f)"),
}
# The image type's code, the dimensions that it has, and its coordinates.
SHAPES = {
    "image1d_t": (0x10F4, 1, "{0}"),
    "image2d_t": (0x10F1, 2, "({type}2)({0}, {0})"),
    "image3d_t": (0x10F2, 3, "({type}4)({0}, {0}, {0}, 0)"),
    "image2d_array_t": (0x10F3, 3, "({type}4)({0}, {0}, $I % 4, 0)"),
}
ADDRESSING = {"CLAMP_TO_EDGE": 0x1131, "CLAMP": 0x1132, "REPEAT": 0x1133, "MIRRORED_REPEAT": 0x1134}
FILTERS = {"NEAREST": 0x1140, "LINEAR": 0x1141}


def image(order, channel, shape, size):
    (order_code, channels), (type_code, channel_bytes, contents, _) = (ORDERS | LATER_ORDERS)[order], TYPES[channel]
    return {"kind": "image", "format": [order_code, type_code, SHAPES[shape][0]], "size": size,
            "texel": channels * channel_bytes, "contents": contents}


def choose(random, is_later):
    """The @names of the grammar, and the declarations and arguments by parameter. The canvas has no size yet."""
    pick = random.choice
    channel = pick([*TYPES, "FLOAT", "FLOAT"])
    shape = pick([*SHAPES, "image2d_t", "image2d_t", "image2d_t"])
    normalized = random.random() < 0.3
    addressing = pick(list(ADDRESSING)[:4 if normalized else 2])
    # Weights of five bits on whole numbers of six blend without rounding.
    filtering = pick(list(FILTERS)) if "FLOAT" in channel else "NEAREST"
    dimensions = SHAPES[shape][1]
    sides = [4, 8, 32] if normalized else [1, 5, 16, 37, 70]
    size = [pick(sides), pick(sides[:3]) if dimensions > 1 else 1, pick([2, 4]) if dimensions > 2 else 1]

    if normalized or filtering == "LINEAR" or random.random() < 0.4:
        step = "0.03125f" if normalized else pick(["0.25f", "1.0f", "1.5f"])
        coordinates = SHAPES[shape][2].format(f"(float)($I % 1024) * {step}", type="float")
    else:
        coordinates = SHAPES[shape][2].format("$I", type="int")
    bits = f"CLK_NORMALIZED_COORDS_{str(normalized).upper()} | CLK_ADDRESS_{addressing} | CLK_FILTER_{filtering}"
    state = [int(normalized), ADDRESSING[addressing], FILTERS[filtering]]
    order, read = pick([*ORDERS, "RGBA"]), TYPES[channel][3]
    if is_later and channel == "UNORM_INT8":
        order = "sRGBA"
    if is_later and channel == "HALF_FLOAT" and filtering == "NEAREST":
        read = "as_uint4(convert_float4(read_imageh({})) + 0.0f)"
    names = {
        "texel": read.format(f"picture, {pick(['fixed', 'sampler'])}, {coordinates}"),
        "sampler": bits,
    }
    return names, {
        "picture": (f"read_only {shape}", image(order, channel, shape, size)),
        "sampler": ("sampler_t", {"kind": "sampler", "state": state}),
        "canvas": ("write_only image2d_t", image(pick(list(ORDERS)), pick(list(TYPES)[:3]), "image2d_t", None)),
    }
