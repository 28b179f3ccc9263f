// PTX's cache operators, as the headers name them to the plugin.
#pragma once

namespace kiln::detail {

enum cache_operator : int { cache_ca, cache_cg, cache_cs, cache_lu, cache_cv, cache_wb, cache_wt };

} // namespace kiln::detail
