// The extended instruction set OpenCL.std.
#include <spirv/unified1/OpenCL.std.h>

#include "abi/address_spaces.hpp"
#include "compiler/spirv/reader.hpp"

namespace weft::compiler::spirv {
namespace {

using llvm::Twine;
using llvm::Type;
using llvm::Value;
using enum OpenCLLIB::Entrypoints;

// An instruction whose operands are the arguments of a function of OpenCL C.
struct Function {
  OpenCLLIB::Entrypoints instruction;
  const char* name;
  // A letter for each operand, and the last for the rest. Integers are `s`igned or `u`nsigned. A pointer leads to a
  // second result, which is `r`eal or an `i`nteger.
  std::string_view operands = "u";
};

// clang-format off
constexpr Function kFunctions[] = {
    {Acos, "acos"}, {Acosh, "acosh"}, {Acospi, "acospi"}, {Asin, "asin"}, {Asinh, "asinh"}, {Asinpi, "asinpi"},
    {Atan, "atan"}, {Atan2, "atan2"}, {Atanh, "atanh"}, {Atanpi, "atanpi"}, {Atan2pi, "atan2pi"}, {Cbrt, "cbrt"},
    {Ceil, "ceil"}, {Copysign, "copysign"}, {Cos, "cos"}, {Cosh, "cosh"}, {Cospi, "cospi"}, {Erfc, "erfc"},
    {Erf, "erf"}, {Exp, "exp"}, {Exp2, "exp2"}, {Exp10, "exp10"}, {Expm1, "expm1"}, {Fabs, "fabs"}, {Fdim, "fdim"},
    {Floor, "floor"}, {Fma, "fma"}, {Fmax, "fmax"}, {Fmin, "fmin"}, {Fmod, "fmod"}, {Fract, "fract", "ur"},
    {Frexp, "frexp", "ui"}, {Hypot, "hypot"}, {Ilogb, "ilogb"}, {Ldexp, "ldexp", "s"}, {Lgamma, "lgamma"},
    {Lgamma_r, "lgamma_r", "ui"}, {Log, "log"}, {Log2, "log2"}, {Log10, "log10"}, {Log1p, "log1p"}, {Logb, "logb"},
    {Mad, "mad"}, {Maxmag, "maxmag"}, {Minmag, "minmag"}, {Modf, "modf", "ur"}, {Nan, "nan"}, {Nextafter, "nextafter"},
    {Pow, "pow"}, {Pown, "pown", "s"}, {Powr, "powr"}, {Remainder, "remainder"}, {Remquo, "remquo", "uui"},
    {Rint, "rint"}, {Rootn, "rootn", "s"}, {Round, "round"}, {Rsqrt, "rsqrt"}, {Sin, "sin"}, {Sincos, "sincos", "ur"},
    {Sinh, "sinh"}, {Sinpi, "sinpi"}, {Sqrt, "sqrt"}, {Tan, "tan"}, {Tanh, "tanh"}, {Tanpi, "tanpi"},
    {Tgamma, "tgamma"}, {Trunc, "trunc"}, {Half_cos, "half_cos"}, {Half_divide, "half_divide"}, {Half_exp, "half_exp"},
    {Half_exp2, "half_exp2"}, {Half_exp10, "half_exp10"}, {Half_log, "half_log"}, {Half_log2, "half_log2"},
    {Half_log10, "half_log10"}, {Half_powr, "half_powr"}, {Half_recip, "half_recip"}, {Half_rsqrt, "half_rsqrt"},
    {Half_sin, "half_sin"}, {Half_sqrt, "half_sqrt"}, {Half_tan, "half_tan"}, {Native_cos, "native_cos"},
    {Native_divide, "native_divide"}, {Native_exp, "native_exp"}, {Native_exp2, "native_exp2"},
    {Native_exp10, "native_exp10"}, {Native_log, "native_log"}, {Native_log2, "native_log2"},
    {Native_log10, "native_log10"}, {Native_powr, "native_powr"}, {Native_recip, "native_recip"},
    {Native_rsqrt, "native_rsqrt"}, {Native_sin, "native_sin"}, {Native_sqrt, "native_sqrt"},
    {Native_tan, "native_tan"}, {SAbs, "abs", "s"}, {SAbs_diff, "abs_diff", "s"}, {SAdd_sat, "add_sat", "s"},
    {UAdd_sat, "add_sat"}, {SHadd, "hadd", "s"}, {UHadd, "hadd"}, {SRhadd, "rhadd", "s"}, {URhadd, "rhadd"},
    {SClamp, "clamp", "s"}, {UClamp, "clamp"}, {Clz, "clz"}, {Ctz, "ctz"}, {SMad_hi, "mad_hi", "s"},
    {UMad_sat, "mad_sat"}, {SMad_sat, "mad_sat", "s"}, {SMax, "max", "s"}, {UMax, "max"}, {SMin, "min", "s"},
    {UMin, "min"}, {SMul_hi, "mul_hi", "s"}, {Rotate, "rotate"}, {SSub_sat, "sub_sat", "s"}, {USub_sat, "sub_sat"},
    {U_Upsample, "upsample"}, {S_Upsample, "upsample", "su"}, {Popcount, "popcount"}, {SMad24, "mad24", "s"},
    {UMad24, "mad24"}, {SMul24, "mul24", "s"}, {UMul24, "mul24"}, {UAbs, "abs"}, {UAbs_diff, "abs_diff"},
    {UMul_hi, "mul_hi"}, {UMad_hi, "mad_hi"}, {FClamp, "clamp"}, {Degrees, "degrees"}, {FMax_common, "max"},
    {FMin_common, "min"}, {Mix, "mix"}, {Radians, "radians"}, {Step, "step"}, {Smoothstep, "smoothstep"},
    {Sign, "sign"}, {Cross, "cross"}, {Distance, "distance"}, {Length, "length"}, {Normalize, "normalize"},
    {Fast_distance, "fast_distance"}, {Fast_length, "fast_length"}, {Fast_normalize, "fast_normalize"},
    {Bitselect, "bitselect"}, {Select, "select"}, {Shuffle, "shuffle"}, {Shuffle2, "shuffle2"},
};
// clang-format on

Value* callFunction(const Operation& operation, const Function& function) {
  llvm::SmallVector<Argument> arguments;
  for (size_t index = 0; index < operation.size(); ++index) {
    const char letter = function.operands[std::min(index, function.operands.size() - 1)];
    if (letter == 's' || letter == 'u') {
      arguments.emplace_back(operation.value(index), letter == 's' ? Sign::Signed : Sign::Unsigned);
      continue;
    }
    Type* real = operation.reals(0)->getType();
    Type* pointee = letter == 'r' ? real : real->getWithNewType(operation.builder.getInt32Ty());
    arguments.push_back(Argument::pointer(operation.pointer(index), pointee, Sign::Signed));
  }
  return operation.call(function.name, arguments);
}

std::string lengthOf(const Type* type) { return type->isVectorTy() ? std::to_string(componentsOf(type)) : ""; }

Type* storedType(const Operation& operation, const Type* values, llvm::StringRef name) {
  return name.contains("half") ? operation.builder.getHalfTy() : values->getScalarType();
}

// The aligned forms of OpenCL C have no scalar.
std::string nameFor(const Type* values, llvm::StringRef name) {
  if (values->isVectorTy() || !name.consume_back("a_half")) return name.str() + lengthOf(values);
  return name.str() + "_half";
}

Value* loadValues(const Operation& operation, llvm::StringRef name) {
  return operation.call(
      nameFor(operation.type, name),
      {operation.integer(0, 64), Argument::pointer(operation.pointer(1), storedType(operation, operation.type, name))});
}

// A rounding mode may follow the pointer.
Value* storeValues(const Operation& operation, llvm::StringRef name) {
  const char* rounding = operation.size() > 3 ? roundingSuffixOf(operation.word(3)) : "";
  Value* values = operation.value(0);
  return operation.call(nameFor(values->getType(), name) + rounding,
                        {values, operation.integer(1, 64),
                         Argument::pointer(operation.pointer(2), storedType(operation, values->getType(), name))});
}

Value* print(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  llvm::SmallVector<Value*> arguments{
      builder.CreateAddrSpaceCast(operation.pointer(0), builder.getPtrTy(kConstantSpace))};
  for (size_t index = 1; index < operation.size(); ++index) arguments.push_back(operation.value(index));
  return operation.reader.library.call(builtinNamed("printf"), builder.getInt32Ty(), arguments);
}

Value* readExtended(const Operation& whole) {
  const uint32_t instruction = whole.word(1);
  const Operation operation{whole.after(2), whole.reader, whole.builder, whole.rule, whole.id, whole.type};
  switch (instruction) {
    case Vloadn: return loadValues(operation, "vload");
    case Vload_half:
    case Vload_halfn: return loadValues(operation, "vload_half");
    case Vloada_halfn: return loadValues(operation, "vloada_half");
    case Vstoren: return storeValues(operation, "vstore");
    case Vstore_half:
    case Vstore_half_r:
    case Vstore_halfn:
    case Vstore_halfn_r: return storeValues(operation, "vstore_half");
    case Vstorea_halfn:
    case Vstorea_halfn_r: return storeValues(operation, "vstorea_half");
    case Printf: return print(operation);
    case Prefetch: return llvm::UndefValue::get(whole.builder.getInt1Ty());  // only a hint, whose result is void
    default: break;
  }
  const Function* function = std::ranges::find(kFunctions, instruction, &Function::instruction);
  demand(function != std::end(kFunctions), "OpenCL.std has no instruction " + Twine(instruction));
  return callFunction(operation, *function);
}

constexpr Rule kRules[] = {{Op::OpExtInst, readExtended}};

}  // namespace

llvm::ArrayRef<Rule> extendedRules() { return kRules; }

}  // namespace weft::compiler::spirv
