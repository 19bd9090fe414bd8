// The one symbol of tepui_gbm. The code is in libEGL_tepui, which so shares its devices with GBM.
struct gbm_backend;

extern "C" const gbm_backend* tepui_register_gbm_backend();

extern "C" [[gnu::visibility("default")]] const gbm_backend* gbmint_get_backend(const void* /*core*/) {
    return tepui_register_gbm_backend();
}
