// The math built-ins of one precision. Each family is written once, in terms of `real`.
#pragma once

#include "math_erf.h"
#include "math_exact.h"
#include "math_exp.h"
#include "math_gamma.h"
#include "math_hyperbolic.h"
#include "math_inverse_trig.h"
#include "math_log.h"
#include "math_pow.h"
#include "math_remainder.h"
#include "math_roots.h"
#include "math_trig.h"
