/* The "C" locale for a stretch of work, on the calling thread alone. */
#pragma once

#include <locale.h>

/* Gives the host's locale, to be restored. The C library keeps "C" ready, so this allocates nothing. */
static inline locale_t tsg_use_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
}

static inline void tsg_restore_locale(locale_t hosts)
{
    const locale_t used = uselocale(hosts);
    if (used != hosts)
        freelocale(used);
}
