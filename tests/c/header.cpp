// The header as C++: twice over, with C linkage, and before another copy of Arrow's structs.

#include "pz_plugin.h"
#include "pz_plugin.h"

#include <memory>
#include <string>
#include <type_traits>

#if !defined(ARROW_C_DATA_INTERFACE) || !defined(ARROW_C_STREAM_INTERFACE)
#error "Arrow's own header would define its structs again"
#endif

static_assert(std::is_standard_layout<PzPlugin>::value && offsetof(PzPlugin, size) == 0, "");
static_assert(std::is_standard_layout<PzHost>::value && offsetof(PzHost, size) == 0, "");
static_assert(sizeof(PzErrorCode) == 4 && sizeof(PzLogLevel) == 4 && sizeof(PzResume) == 4, "");

int main() {
    const PzPlugin *pz = pz_plugin_entry(PZ_ABI_VERSION);
    char *json = nullptr;
    if (pz->size != sizeof(PzPlugin) || pz->describe(&json)) return 1;
    std::unique_ptr<char, void (*)(char *)> owned(json, pz->string_free);
    return std::string(json).find("\"github\"") == std::string::npos;
}
