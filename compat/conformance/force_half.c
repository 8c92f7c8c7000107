// Preloaded into CLBlast's tests, which otherwise skip half on a device without cl_khr_fp16.
_Bool half_is_supported(const void *device) __asm__(
    "_ZN7clblast18PrecisionSupportedItEEbRKNS_6DeviceE");

_Bool half_is_supported(const void *device) { return device; }
