// The host and device API. A file that only defines kernels needs just <kiln/device.hpp>.
#pragma once

#include <kiln/any_array.hpp>
#include <kiln/array.hpp>
#include <kiln/backend.hpp>
#include <kiln/copy.hpp>
#include <kiln/device.hpp>
#include <kiln/device_owner.hpp>
#include <kiln/device_view.hpp>
#include <kiln/error.hpp>
#include <kiln/host_argument.hpp>
#include <kiln/launch.hpp>
#include <kiln/launch_by_name.hpp>
#include <kiln/launch_config.hpp>
#include <kiln/parallel_for.hpp>
#include <kiln/reduce.hpp>
#include <kiln/round_trip.hpp>
#include <kiln/stream.hpp>
#include <kiln/ufunc.hpp>
#include <kiln/variable.hpp>
