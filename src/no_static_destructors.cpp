// An application may exit while a worker is still compiling, or build a program from an exit handler. Neither may find
// LLVM's globals destroyed. This definition is hidden, so it swallows the destructors of this library and no others.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI fixes the name.
extern "C" int __cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) noexcept { return 0; }
