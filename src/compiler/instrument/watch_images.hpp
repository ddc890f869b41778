// Tells the runtime of each read and write of an image, and follows unset bits through them.
#pragma once

#include "compiler/instrument/check_images.hpp"
#include "compiler/instrument/unset_values.hpp"

namespace weft::compiler {

// Adds the texel to the sources of `values`, so all reads must be watched before the other two are called.
void watchImageRead(CheckEmitter& emitter, UnsetValues& values, const ImageCall& image);
void watchImageWrite(CheckEmitter& emitter, UnsetValues& values, const ImageCall& image);
// Reports coordinates that are unset.
void requireCoordinates(CheckEmitter& emitter, UnsetValues& values, const ImageCall& image);

}  // namespace weft::compiler
