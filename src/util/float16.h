// The compiler's type for IEEE half precision, for conversions only.
#pragma once

namespace tepui {

// On aarch64, C++ has no _Float16 before GCC 13.
#ifdef __aarch64__
using Float16 = __fp16;
#else
using Float16 = _Float16;
#endif

}  // namespace tepui
