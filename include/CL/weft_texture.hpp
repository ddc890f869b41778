// Typed textures on the standard OpenCL 1.2 API, for any runtime. docs/textures.md is the manual, and
// weft_texture_kernel.h is the half that kernels include.
#pragma once

#include <CL/weft/texture_binding.hpp>
#include <CL/weft/texture_iterator.hpp>
#include <CL/weft/texture_view.hpp>
